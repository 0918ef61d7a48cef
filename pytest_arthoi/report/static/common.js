"use strict";
// What every page uses. Text enters the document through `append` only, never as markup.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A number to three significant digits, with a true minus sign. */
function digits(value) {
  if (value === null || value === undefined || Number.isNaN(value)) return "–";
  const rounded = Number(value.toPrecision(3));
  const plain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e7);
  return (plain ? String(rounded) : rounded.toExponential(1)).replace(/^-/, "−");
}

/** Replaces each array that `packed` wrote with a typed array that knows its shape. */
function unpacked(value) {
  if (value === null || typeof value !== "object") return value;
  if (typeof value.base64 === "string") {
    const text = atob(value.base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const Typed = value.kind === "int16" ? Int16Array : Float32Array;
    return Object.assign(new Typed(bytes.buffer), { shape: value.shape });
  }
  for (const key of Object.keys(value)) value[key] = unpacked(value[key]);
  return value;
}

const pageData = () => unpacked(JSON.parse(byId("data").textContent));

/** Calls `draw` now, and again whenever the node's width changes. */
function onWidth(node, draw) {
  let width = node.clientWidth;
  draw();
  new ResizeObserver(() => {
    if (node.clientWidth === width) return;
    width = node.clientWidth;
    requestAnimationFrame(draw);
  }).observe(node);
}
