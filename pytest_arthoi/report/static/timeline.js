// Plots over time, which share their axis with the slider.

const LANE = 28;
const RUN = 18;
const KEYS = {
  simulated: "simulated",
  reference: "reference",
  goal: "goal",
  phase: "movement phase",
  window: "final window",
  hold: "hold window",
  bad: "bad frames",
  required: "required",
  met: "touching",
  missing: "missing",
  stray: "other part touching",
};

function legend(plot) {
  const kinds = new Set(plot.bands.map(([kind]) => kind));
  const other = ["reference", "goal"].find((kind) => plot.curves[kind]);
  if (other) kinds.add("simulated").add(other);
  for (const lane of plot.lanes) {
    for (const [kind, spans] of Object.entries(lane.spans)) if (spans.length) kinds.add(kind);
  }
  const keys = Object.entries(KEYS).filter(([kind]) => kinds.has(kind));
  const key = ([kind, label]) => html("span", { class: `key ${kind}` }, label);
  // One limit is named on its line. Several are named here, where they cannot overprint.
  const limits = plot.limits.map(([, label], index) => key([`limit limit-${index % 4}`, label]));
  return html("span", { class: "legend" }, ...keys.map(key), ...(limits.length > 1 ? limits : []));
}

/** The values at a plot's lower and upper edge. An error's axis starts at zero. */
function valueRange(plot) {
  const isJoint = plot.curves.reference || plot.curves.goal;
  let [low, high] = isJoint ? [Infinity, -Infinity] : [0, 0];
  for (const values of [...Object.values(plot.curves), plot.limits.map(([limit]) => limit)]) {
    for (const value of values.filter(Number.isFinite)) {
      [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  const room = (high - low || 1) * 0.1;
  return [isJoint || low < 0 ? low - room : low, high + room];
}

/** Draws one plot, and returns it with the function that moves its cursor to a kept frame. */
function timePlot(plot, { scene, cuts }, width, isFirst, isLast) {
  const { frames, total, fps } = scene;
  const top = 6 + RUN * plot.runs.length;
  const isJoint = plot.curves.reference || plot.curves.goal;
  const tall = plot.lanes.length ? plot.lanes.length * LANE : isJoint ? 160 : 90;
  const narrow = width < 480;
  const [left, right] = narrow ? [70, width - 8] : [92, width - 84];
  const box = { left, right, top, bottom: top + tall };
  const range = valueRange(plot);
  const chart = new Chart(width, box.bottom + (isFirst || isLast ? 24 : 6), box, [0, total - 1], range);
  const edge = (frame) => chart.x(clamp(frame, 0, total - 1));
  // A single frame keeps a visible width, however long the rollout is.
  const band = (kind, first, last, y = top, height = tall) => {
    const x = edge(first - 0.5);
    chart.add("rect", { x, y, width: Math.max(1.5, edge(last + 0.5) - x), height, class: kind });
  };

  for (const [kind, first, last] of plot.bands) band(kind, first, last);
  if (!plot.lanes.length) chart.yAxis(ticks(...range, tall / 38));
  plot.lanes.forEach(({ label, spans }, row) => {
    const y = top + row * LANE;
    const room = narrow ? 11 : 13;
    const short = label.length > room ? `…${label.slice(1 - room)}` : label;
    chart.text(box.left - 8, y + 18, "tick", short, "end").append(svg("title", {}, label));
    band("lane", 0, total, y + 2, LANE - 4);
    for (const [kind, runs] of Object.entries(spans)) {
      const inset = kind === "required" ? 2 : 8;
      for (const [first, last] of runs) band(kind, first, last, y + inset, LANE - 2 * inset);
    }
  });
  cuts.forEach(({ frame, label, failed }, row) => {
    band("cut", frame, total);
    const [x, kind] = [edge(frame - 0.5), failed ? "fail" : ""];
    chart.add("line", { x1: x, x2: x, y1: top, y2: box.bottom, class: `cut-edge ${kind}` });
    const [shift, anchor] = x > (box.left + box.right) / 2 ? [-6, "end"] : [6, "start"];
    const y = box.bottom - 6 - 15 * row;
    if (isFirst) chart.text(x + shift, y, `label ${kind}`, label, anchor);
  });
  for (const [kind, values] of Object.entries(plot.curves)) {
    chart.add("polyline", { points: chart.points(frames, values), class: `curve ${kind}` });
  }
  plot.limits.forEach(([limit, label], index) => {
    chart.rule(limit, `limit limit-${index % 4}`);
    const y = chart.y(limit);
    if (plot.limits.length > 1) return;
    chart.text(box.left + 4, y < top + 16 ? y + 14 : y - 5, "label", label);
  });
  plot.runs.forEach(({ start, end, label, passed }, row) => {
    const [from, to, kind] = [edge(start - 0.5), edge(end + 0.5), passed ? "" : "fail"];
    const [y, half] = [top - RUN * row, 3.4 * label.length];
    chart.add("path", { d: `M${from} ${y}v-4H${to}v4`, class: `bracket ${kind}` });
    chart.text(clamp((from + to) / 2, half, width - half), y - 7, `label ${kind}`, label, "middle");
  });
  if (isFirst || isLast) {
    const seconds = ticks(0, (total - 1) / fps, (box.right - box.left) / 70);
    chart.xAxis(
      seconds.map((time) => time * fps),
      (frame) => `${digits(frame / fps)} s`,
    );
  }

  const cursor = chart.add("line", { y1: top, y2: box.bottom, class: "cursor" });
  const readings = ["simulated", "reference", "goal"]
    .filter((kind) => plot.curves[kind] && !narrow)
    .map((kind, row) => [
      plot.curves[kind],
      chart.text(box.right + 8, top + 14 + 18 * row, `reading ${kind}`, ""),
    ]);
  const move = (index) => {
    fill(cursor, { x1: chart.x(frames[index]), x2: chart.x(frames[index]) }, []);
    for (const [values, node] of readings) {
      const known = index < values.length;
      node.textContent = known
        ? `${digits(Math.round(values[index] * 1e3) / 1e3)} ${plot.unit}`
        : "–";
    }
  };
  const frameAt = (x) => clamp((x - box.left) / (box.right - box.left), 0, 1) * (total - 1);
  const title = html("h2", {}, plot.title, html("small", {}, plot.note));
  const node = html("figure", {}, html("figcaption", {}, title, legend(plot)), chart.node);
  return { node, surface: chart.node, move, frameAt };
}
