// The study report: its charts, and the list of rollouts, which filters typed arrays of codes.

const MOST_CHOICES = 200;

function showCharts({ charts, methods }) {
  const colour = (method) => PALETTE[methods.indexOf(method) % PALETTE.length];
  const bodies = charts.map((chart) => {
    const body = html("div");
    const title = html("h2", {}, chart.title, html("small", {}, chart.note));
    const group = { reasons: "rates" }[chart.kind] ?? chart.kind;
    const holder = byId("charts");
    if (holder.lastChild?.className !== group) holder.append(html("div", { class: group }));
    holder.lastChild.append(html("section", { class: "card" }, title, body));
    return body;
  });
  charts.forEach((chart, index) => {
    const body = bodies[index];
    onWidth(body, () =>
      body.replaceChildren(...FIGURES[chart.kind](chart, body.clientWidth, colour)),
    );
  });
}

function showRollouts({ columns, files, errors, passed }) {
  const causes = new Map(errors);
  const texts = columns.filter((column) => column.names);
  let order = Uint32Array.from(files.keys());

  const cells = (row) => [
    ...columns.map(({ title, names, values }) => {
      if (!names) return html("td", { class: "number" }, digits(values[row]));
      const name = names[values[row]];
      return html(
        "td",
        { class: title !== "verdict" ? "" : name === passed ? "pass" : "fail" },
        name,
      );
    }),
    html(
      "td",
      { class: "file" },
      files[row],
      html("div", { class: "fail" }, causes.get(row) ?? ""),
    ),
  ];
  const titles = columns.map((column) => {
    const button = html("button", { type: "button", class: "link" }, column.title);
    button.onclick = () => sortBy(column, button.parentNode);
    return html("th", { class: column.names ? "" : "number" }, button);
  });
  const table = new PagedTable(byId("list"), [...titles, html("th", {}, "file")], cells, 25);

  const choosable = texts.filter(({ names }) => names.length > 1 && names.length <= MOST_CHOICES);
  const choices = choosable.map(({ title, names, values }) => {
    const options = names.map((name, code) => html("option", { value: code }, name));
    const select = html("select", { name: title, "aria-label": title });
    select.append(html("option", { value: "" }, `any ${title}`), ...options);
    select.onchange = filter;
    byId("filters").append(select);
    return { select, values };
  });

  function filter() {
    let rows = order;
    for (const { select, values } of choices) {
      const code = Number(select.value);
      if (select.value) rows = rows.filter((row) => values[row] === code);
    }
    for (const word of byId("search").value.toLowerCase().split(/\s+/).filter(Boolean)) {
      const has = (name) => name.toLowerCase().includes(word);
      const hits = texts.map(({ names }) => names.map(has));
      const named = (row) => texts.some(({ values }, column) => hits[column][values[row]]);
      rows = rows.filter((row) => named(row) || has(files[row]));
    }
    table.show(rows);
  }

  /** Ascending first, then descending. A rollout without the figure comes last either way. */
  function sortBy({ values }, title) {
    const sign = title.ariaSort === "ascending" ? -1 : 1;
    for (const other of titles) other.ariaSort = null;
    title.ariaSort = sign > 0 ? "ascending" : "descending";
    const keys = values.map((value) => (Number.isNaN(value) ? Infinity : sign * value));
    order = order.sort((a, b) => keys[a] - keys[b] || a - b);
    filter();
  }

  byId("search").oninput = filter;
  filter();
}

const data = pageData();
showCharts(data);
if (data.rollouts) showRollouts(data.rollouts);
