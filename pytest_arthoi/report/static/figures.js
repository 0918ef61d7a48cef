// The study report's charts. Each takes its data, a width and the methods' looks.

const PALETTE = [
  ...["#2563eb", "#e8710a", "#0f9d77", "#c026a3", "#7c5cdb"],
  ...["#8a6d1d", "#0ea5c6", "#d92638", "#65a30d", "#475569"],
];
const DASHES = ["none", "7 4", "1.5 4", "10 3 2 3"];
/** Colours repeat after ten. The dashes then change, so forty methods each have their own look. */
const lookOf = (index) => ({
  paint: PALETTE[index % PALETTE.length],
  dash: DASHES[Math.floor(index / PALETTE.length) % DASHES.length],
});
const REASON_PAINTS = [
  ...["#d92638", "#e8710a", "#7c5cdb", "#8a6d1d", "#0e8fae", "#c026a3"],
  ...["#1e40af", "#9f1239", "#0f766e", "#a16207", "#6b21a8", "#be6b84"],
];
const UNSCORED = { missing: "#7b8594", invalid: "#111827" };

const percent = (share) => digits(100 * share);
const tip = (node, words) => node.append(svg("title", {}, words));
const painted = (node, paint) => (node.style.setProperty("--paint", paint), node);
/** A name that may break after each `_`, `/` and `.`, and so seldom has to break inside a word. */
const breakable = (name) => name.split(/(?<=[_/.])/).flatMap((part) => [part, html("wbr")]);
/** A link to the list of rollouts, with these filters. */
const listLink = (filters, attributes, ...children) => {
  const href = `#${new URLSearchParams({ ...filters, at: "rollouts" })}`;
  return html("a", { href, ...attributes }, ...children);
};

/** A line per method: its whole name, marks on an axis from `low` to `high`, and words. */
function methodRows(rows, [low, high], label, marksOf) {
  const share = (value) => `${(100 * (value - low)) / (high - low)}%`;
  const placed = (node, from, to = from) => {
    node.style.left = share(Math.min(from, to));
    if (to !== from) node.style.width = share(low + Math.abs(to - from));
    return node;
  };
  const mark = (kind, ...ends) => placed(html("i", { class: kind }), ...ends);
  const values = ticks(low, high, 5);
  const lines = rows.flatMap((row) => [
    html("div", { class: "name" }, ...(row.name ? [row.name] : breakable(row.method))),
    painted(
      html("div", { class: "track" }, ...values.map((v) => mark("grid", v)), ...marksOf(row, mark, placed)),
      row.paint,
    ),
    html("div", { class: "words" }, row.text),
  ]);
  const axis = values.map((value) => placed(html("span", {}, label(value)), value));
  return html("div", { class: "rows" }, ...lines, html("div", { class: "axis" }, ...axis));
}

const FIGURES = {
  rates({ rows, split }, width, look) {
    const named = rows.map(({ method, ...row }) => {
      return { ...row, name: listLink({ split, method }, {}, ...breakable(method)), ...look(method) };
    });
    return [
      methodRows(named, [0, 1], percent, ({ value, low, high }, mark) => [
        ...(low === null ? [] : [mark("interval", low, high)]),
        ...(value === null ? [] : [mark("point", value)]),
      ]),
    ];
  },

  reasons({ rows, reasons, split }) {
    const own = reasons.filter((reason) => !Object.hasOwn(UNSCORED, reason));
    const paint = (reason) =>
      REASON_PAINTS[own.indexOf(reason) % REASON_PAINTS.length] ?? UNSCORED[reason];
    const worded = rows.map((row) => {
      const failed = row.counts.reduce((sum, [, count]) => sum + count, 0);
      const [filters, words] = [{ split, method: row.method }, `${failed} of ${row.total}`];
      return { ...row, text: failed ? listLink({ ...filters, failed: 1 }, {}, words) : words };
    });
    const bars = ({ method, counts, total }, mark, placed) => {
      let start = 0;
      return counts.toSorted().map(([verdict, count]) => {
        const title = `${verdict}: ${count}`;
        const about = { class: "segment", title, "aria-label": `${method}, ${title}` };
        const bar = listLink({ split, method, verdict }, about, html("span", {}, count));
        return painted(placed(bar, start, (start += count / total)), paint(verdict));
      });
    };
    const key = (verdict) =>
      painted(listLink({ split, verdict }, { class: "key" }, verdict), paint(verdict));
    return [
      methodRows(worded, [0, 1], percent, bars),
      html("div", { class: "legend" }, ...reasons.map(key)),
    ];
  },

  sweep({ curves, axis }, width, look) {
    const grid = curves[0][1].map(([threshold]) => threshold);
    const box = { left: 54, right: width - 14, top: 8, bottom: 168 };
    const room = (grid.at(-1) - grid[0]) / 30;
    const chart = new Chart(width, 188, box, [grid[0] - room, grid.at(-1) + room], [0, 1]);
    chart.yAxis([0, 0.25, 0.5, 0.75, 1], (share) => `${percent(share)} %`);
    chart.xAxis(ticks(grid[0], grid.at(-1), width / 70));
    const keys = curves.map(([method, points], index) => {
      const { paint, dash } = look(method);
      // Methods stand a little apart, so that equal values and their intervals can all be seen.
      const aside = (index - (curves.length - 1) / 2) * Math.min(4, 20 / curves.length);
      const group = painted(chart.add("g", { transform: `translate(${aside} 0)` }), paint);
      const [xs, values] = [0, 1].map((part) => points.map((point) => point[part]));
      const line = (points) => svg("polyline", { points, class: "curve", "stroke-dasharray": dash });
      group.append(line(chart.points(xs, values)));
      for (const [x, value, low, high] of points) {
        const dot = svg("circle", { cx: chart.x(x), cy: chart.y(value), r: 3, fill: paint });
        tip(dot, `${method}: ${percent(value)} % at ${x}`);
        const whisker = { points: chart.points([x, x], [low, high]), class: "whisker" };
        group.append(...(low === null ? [] : [svg("polyline", whisker)]), dot);
      }
      const sample = svg("svg", { width: 26, height: 8, class: "chart" }, line("0,4 26,4"));
      const key = painted(html("span", { class: "line-key", tabindex: 0 }, sample, ...breakable(method)), paint);
      key.onpointerenter = key.onfocus = () => group.classList.add("chosen");
      key.onpointerleave = key.onblur = () => group.classList.remove("chosen");
      return key;
    });
    return [
      chart.node,
      html("div", { class: "legend" }, axis),
      html("div", { class: "legend" }, ...keys),
    ];
  },

  ledger({ rows }, width, look) {
    const values = rows.flatMap(({ value, paper }) => [value ?? 0, paper ?? 0]);
    const range = [Math.min(0, ...values), Math.max(0, ...values) * 1.05 || 1];
    const marks = ({ value, paper }, mark) => [
      ...(value === null || paper === null ? [] : [mark("interval", value, paper)]),
      ...(paper === null ? [] : [mark("ring", paper)]),
      ...(value === null ? [] : [mark("point small", value)]),
    ];
    const looked = rows.map((row) => ({ ...row, ...look(row.method) }));
    return [
      methodRows(looked, range, digits, marks),
      html("div", { class: "legend" }, "● every planned rollout \u2003 ○ the paper's rule"),
    ];
  },

  /** A table, as lines would cross and hide each other where methods tie. */
  ranks({ protocols, lines }) {
    const titles = protocols.map((name) => html("th", {}, html("span", {}, name)));
    const cell = (entry) => {
      if (!entry) return html("td", {}, "–");
      const { rank, tied, words } = entry;
      const node = html("td", { title: words }, tied ? `=${rank}` : rank);
      const lead = 1 - (rank - 1) / Math.max(1, lines.length - 1);
      node.style.background = `rgb(37 99 235 / ${0.04 + 0.46 * lead})`;
      return node;
    };
    const rows = lines.map(([method, entries]) =>
      html("tr", {}, html("th", {}, ...breakable(method)), ...entries.map(cell)),
    );
    const head = html("thead", {}, html("tr", {}, html("td"), ...titles));
    return [html("div", { class: "scroll" }, html("table", {}, head, html("tbody", {}, ...rows)))];
  },
};
