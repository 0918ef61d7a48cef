// Axes and lines in SVG.

/** Round values between `low` and `high`, about `count` of them. */
function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

class Chart {
  /** `box` holds the plotting area's edges in pixels; `xs` and `ys` the values at those edges. */
  constructor(width, height, box, xs, ys) {
    this.box = box;
    this.node = svg("svg", { width, height, class: "chart" });
    this.x = (v) => box.left + ((v - xs[0]) / (xs[1] - xs[0])) * (box.right - box.left);
    this.y = (v) => box.bottom - ((v - ys[0]) / (ys[1] - ys[0])) * (box.bottom - box.top);
  }

  add(tag, attributes, ...children) {
    return this.node.appendChild(svg(tag, attributes, ...children));
  }

  text(x, y, kind, content, anchor = "start") {
    return this.add("text", { x, y, class: kind, "text-anchor": anchor }, content);
  }

  rule(value, kind) {
    const y = this.y(value);
    this.add("line", { x1: this.box.left, x2: this.box.right, y1: y, y2: y, class: kind });
  }

  yAxis(values, label = digits) {
    for (const value of values) {
      this.rule(value, "grid");
      this.text(this.box.left - 8, this.y(value) + 4, "tick", label(value), "end");
    }
  }

  xAxis(values, label = digits) {
    for (const value of values) {
      this.text(this.x(value), this.box.bottom + 17, "tick", label(value), "middle");
    }
  }

  /** The `points` attribute of a line through (xs[i], ys[i]). */
  points(xs, ys) {
    const pairs = Array.from(ys, (y, i) => [this.x(xs[i]), this.y(y)]);
    const drawn = pairs.filter(([, y]) => Number.isFinite(y));
    return drawn.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
  }
}
