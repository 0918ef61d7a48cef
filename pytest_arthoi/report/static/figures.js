// The study report's charts. Each takes its data, a width and the methods' colours.

const PALETTE = [
  "#2563eb",
  "#e8710a",
  "#0f9d77",
  "#c026a3",
  "#7c5cdb",
  "#8a6d1d",
  "#0ea5c6",
  "#d92638",
  "#65a30d",
  "#475569",
];
const REASON_COLOURS = {
  contact: "#d92638",
  object_joint: "#e8710a",
  human: "#7c5cdb",
  fall: "#8a6d1d",
  missing: "#7b8594",
  invalid: "#111827",
};
const ROW = 30;
const percent = (share) => digits(100 * share);
const shorter = (name, most) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);
const tip = (node, words) => node.append(svg("title", {}, words));

function keysOf(names, colour) {
  const key = (name) => {
    const node = html("span", { class: "key" }, name);
    node.style.setProperty("--paint", colour(name));
    return node;
  };
  return html("div", { class: "legend" }, ...names.map(key));
}

/** A chart with one line per method, from 0 to `high`, and room for words on the right. */
function methodRows(rows, width, [low, high], label, room) {
  const longest = Math.min(22, Math.max(...rows.map(({ method }) => method.length)));
  const box = {
    left: 18 + 7.6 * longest,
    right: width - room,
    top: 4,
    bottom: 4 + ROW * rows.length,
  };
  const chart = new Chart(width, box.bottom + 24, box, [low, high], [rows.length - 0.5, -0.5]);
  const marks = ticks(low, high, Math.max(2, (box.right - box.left) / 80));
  for (const x of marks.map(chart.x)) {
    chart.add("line", { x1: x, x2: x, y1: box.top, y2: box.bottom, class: "grid" });
  }
  chart.xAxis(marks, label);
  rows.forEach(({ method, text }, row) => {
    const y = chart.y(row) + 4;
    tip(chart.text(box.left - 14, y, "name", shorter(method, 22), "end"), method);
    if (text) chart.text(box.right + 14, y, "name", text);
  });
  return chart;
}

const FIGURES = {
  rates({ rows }, width, colour) {
    const chart = methodRows(rows, width, [0, 1], percent, 135);
    rows.forEach(({ method, value, low, high }, row) => {
      const [y, paint] = [chart.y(row), colour(method)];
      const [x1, x2] = [low, high].map(chart.x);
      if (low !== null)
        chart.add("line", { x1, x2, y1: y, y2: y, stroke: paint, class: "interval" });
      if (value !== null) chart.add("circle", { cx: chart.x(value), cy: y, r: 6, fill: paint });
    });
    return [chart.node];
  },

  reasons({ rows, reasons }, width) {
    const others = reasons.filter((reason) => !Object.hasOwn(REASON_COLOURS, reason));
    const spare = PALETTE.filter((paint) => !Object.values(REASON_COLOURS).includes(paint));
    const colour = (reason) =>
      spare[others.indexOf(reason) % spare.length] ?? REASON_COLOURS[reason];
    const failed = ({ counts }) => counts.reduce((sum, [, count]) => sum + count, 0);
    const worded = rows.map((row) => ({ ...row, text: `${failed(row)} of ${row.total}` }));
    const chart = methodRows(worded, width, [0, 1], (share) => `${percent(share)} %`, 125);
    rows.forEach(({ counts, total }, row) => {
      let start = 0;
      for (const [reason, count] of counts.toSorted()) {
        const [x, end] = [start, (start += count / total)].map(chart.x);
        const bar = chart.add("rect", { x, y: chart.y(row) - 10, width: end - x, height: 20 });
        bar.style.setProperty("--paint", colour(reason));
        tip(bar, `${reason}: ${count}`);
        if (end - x > 9 * String(count).length + 4) {
          chart.text((x + end) / 2, chart.y(row) + 4, "inside", count, "middle");
        }
      }
    });
    return [chart.node, keysOf(reasons, colour)];
  },

  sweep({ curves, axis }, width, colour) {
    const grid = curves[0][1].map(([threshold]) => threshold);
    const box = { left: 54, right: width - 14, top: 8, bottom: 168 };
    const room = (grid.at(-1) - grid[0]) / 30;
    const chart = new Chart(width, 208, box, [grid[0] - room, grid.at(-1) + room], [0, 1]);
    chart.yAxis([0, 0.25, 0.5, 0.75, 1], (share) => `${percent(share)} %`);
    chart.xAxis(ticks(grid[0], grid.at(-1), width / 70));
    chart.text((box.left + box.right) / 2, 203, "tick", axis, "middle");
    curves.forEach(([method, points], index) => {
      // Methods stand a little apart, so that equal values and their intervals can all be seen.
      const aside = (index - (curves.length - 1) / 2) * Math.min(4, 20 / curves.length);
      const group = chart.add("g", { transform: `translate(${aside} 0)`, fill: colour(method) });
      group.style.setProperty("--paint", colour(method));
      const [xs, values] = [0, 1].map((part) => points.map((point) => point[part]));
      group.append(svg("polyline", { points: chart.points(xs, values), class: "curve" }));
      for (const [x, value, low, high] of points) {
        const dot = svg("circle", { cx: chart.x(x), cy: chart.y(value), r: 3 });
        tip(dot, `${method}: ${percent(value)} % at ${x}`);
        const whisker = { points: chart.points([x, x], [low, high]), class: "whisker" };
        group.append(...(low === null ? [] : [svg("polyline", whisker)]), dot);
      }
    });
    return [
      chart.node,
      keysOf(
        curves.map(([method]) => method),
        colour,
      ),
    ];
  },

  ledger({ rows }, width, colour) {
    const values = rows.flatMap(({ value, paper }) => [value ?? 0, paper ?? 0]);
    const range = [Math.min(0, ...values), Math.max(0, ...values) * 1.05 || 1];
    const chart = methodRows(rows, width, range, digits, 100);
    rows.forEach(({ method, value, paper }, row) => {
      const [y, stroke] = [chart.y(row), colour(method)];
      const [x1, x2] = [value, paper].map(chart.x);
      if (value !== null && paper !== null) {
        chart.add("line", { x1, x2, y1: y, y2: y, stroke, class: "interval" });
      }
      const ring = { cy: y, stroke, "stroke-width": 2 };
      if (paper !== null) chart.add("circle", { ...ring, cx: x2, r: 7, fill: "white" });
      if (value !== null) chart.add("circle", { ...ring, cx: x1, r: 3.5, fill: stroke });
    });
    return [
      chart.node,
      html("div", { class: "legend" }, "● intention to treat \u2003 ○ the paper's rule"),
    ];
  },

  ranks({ protocols, lines }, width, colour) {
    const last = Math.max(2, lines.length);
    const box = { left: 70, right: width - 60, top: 6, bottom: 6 + 52 * last };
    const range = [-0.5, protocols.length - 0.5];
    const chart = new Chart(width, box.bottom + 110, box, range, [last + 0.5, 0.5]);
    chart.yAxis(
      lines.map((_, index) => index + 1),
      (rank) => `rank ${rank}`,
    );
    protocols.forEach((name, column) => {
      const label = chart.text(0, 0, "name", name, "end");
      label.setAttribute(
        "transform",
        `translate(${chart.x(column) + 8} ${box.bottom + 10}) rotate(-30)`,
      );
    });
    for (const [method, points] of lines) {
      const places = points.map(([column, rank]) => {
        const tied = lines.filter(([, other]) =>
          other.some(([c, r]) => c === column && r === rank),
        );
        const place = tied.findIndex(([name]) => name === method) - (tied.length - 1) / 2;
        return rank + place * Math.min(0.22, 0.8 / tied.length);
      });
      const path = chart.points(
        points.map(([column]) => column),
        places,
      );
      chart
        .add("polyline", { points: path, class: "curve" })
        .style.setProperty("--paint", colour(method));
      points.forEach(([column, , words], index) => {
        const at = { cx: chart.x(column), cy: chart.y(places[index]) };
        tip(chart.add("circle", { ...at, r: 5.5, fill: colour(method) }), `${method}, ${words}`);
      });
    }
    return [
      keysOf(
        lines.map(([method]) => method),
        colour,
      ),
      chart.node,
    ];
  },
};
