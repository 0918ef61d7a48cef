// A study's list of rollouts. A text column is its distinct names, and a code for each row.

const MOST_CHOICES = 200;

class RolloutList {
  constructor(data) {
    Object.assign(this, data);
    this.texts = this.columns.filter((column) => column.names);
    this.verdict = this.texts.find(({ title }) => title === "verdict");
    this.replays = new Map(data.replays);
    this.watchedNames = markWatched(data.list);
    const reset = { from: null, at: "rollouts" };
    this.titles = this.columns.map(({ title, names }) => {
      const button = html("button", { type: "button", class: "link" }, title);
      button.onclick = () => {
        const down = button.parentNode.ariaSort === "ascending" ? 1 : null;
        address.change({ sort: title, down, ...reset });
      };
      return html("th", { class: names ? "" : "number" }, button);
    });
    const titles = [html("th", {}, "replay"), ...this.titles, html("th", {}, "file")];
    titles.splice(1 + this.texts.length, 0, html("th", {}, "deciding gate"));
    this.table = new PagedTable(byId("list"), titles, "from");
    for (const column of this.texts) {
      const { title, names } = column;
      column.select = html("select", { name: title, "aria-label": title, autocomplete: "off" });
      column.select.append(html("option", { value: "" }, `any ${title}`));
      column.offered = names.length > 1 && names.length <= MOST_CHOICES;
      if (column.offered) column.select.append(...names.filter(Boolean).map((n) => new Option(n, n)));
      column.select.onchange = () => address.change({ [title]: column.select.value, ...reset });
      byId("failed").parentNode.before(column.select);
    }
    byId("search").oninput = ({ target }) => address.change({ search: target.value, ...reset });
    byId("failed").onchange = ({ target }) =>
      address.change({ failed: target.checked ? 1 : null, ...reset });
    address.follow((state) => this.show(state));
  }

  /** Sets every control and the list from the same state, so that they cannot differ. */
  show(state) {
    for (const { title, select, offered } of this.texts) {
      const name = state.get(title) ?? "";
      if (![...select.options].some(({ value }) => value === name)) select.add(new Option(name, name));
      Object.assign(select, { value: name, hidden: !offered && !name });
    }
    const search = state.get("search") ?? "";
    if (byId("search").value !== search) byId("search").value = search;
    byId("failed").checked = state.has("failed");
    const rows = this.sorted(this.filtered(state), state);
    const [watched, at] = [this.watchedNames(), state.get("at")];
    const current = [...this.replays].find(([, name]) => name === at)?.[0];
    this.table.show(rows, (row) => this.line(row, watched, row === current), rows.indexOf(current));
  }

  filtered(state) {
    let rows = Uint32Array.from(this.files.keys());
    for (const { title, names, values } of this.texts) {
      const code = names.indexOf(state.get(title));
      if (state.get(title)) rows = rows.filter((row) => values[row] === code);
    }
    const passed = this.verdict.names.indexOf(this.passed);
    if (state.has("failed")) rows = rows.filter((row) => this.verdict.values[row] !== passed);
    for (const word of (state.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean)) {
      const has = (name) => name.toLowerCase().includes(word);
      const hits = this.texts.map(({ names }) => names.map(has));
      const named = (row) => this.texts.some(({ values }, column) => hits[column][values[row]]);
      rows = rows.filter((row) => named(row) || has(this.files[row]));
    }
    return rows;
  }

  /** By the chosen column, with absent figures last. Among failures, those with a replay lead. */
  sorted(rows, state) {
    const column = this.columns.findIndex(({ title }) => title === state.get("sort"));
    const [sign, order] = state.has("down") ? [-1, "descending"] : [1, "ascending"];
    this.titles.forEach((title, index) => (title.ariaSort = index === column ? order : null));
    if (column >= 0) {
      const keys = this.columns[column].values.map((v) => (Number.isNaN(v) ? Infinity : sign * v));
      return rows.sort((a, b) => keys[a] - keys[b] || a - b);
    }
    if (!state.has("verdict") && !state.has("failed")) return rows;
    return rows.sort((a, b) => this.replays.has(b) - this.replays.has(a) || a - b);
  }

  line(row, watched, current) {
    const cells = this.columns.map((column) => {
      const { names, values } = column;
      if (!names) return html("td", { class: "number" }, digits(values[row]));
      const name = names[values[row]];
      const kind = column !== this.verdict ? "" : name === this.passed ? "pass" : "fail";
      return html("td", { class: kind }, name);
    });
    cells.splice(this.texts.length, 0, this.deciding(row));
    const [name, file] = [this.replays.get(row), html("td", { class: "file" }, this.files[row])];
    const opener = html("td", {}, name ? replayLink("replays", name, watched) : this.command(row));
    const attributes = name ? { id: name, class: current ? "current" : "" } : {};
    return html("tr", attributes, opener, ...cells, file);
  }

  deciding(row) {
    const { kinds, codes, found } = this.gates;
    const [subject, needs] = kinds[codes[row]];
    const values = html("span", {}, html("b", {}, found[row]), ` (needs ${needs})`);
    return html("td", { class: "deciding" }, ...(needs ? [`${subject} `, values] : [subject]));
  }

  /** The button that shows, under its row, the command that writes this row's replay. */
  command(row) {
    const { folder, options, models, viewable } = this.commands ?? {};
    if (!viewable?.[row]) return "";
    const model = models.names[models.values[row]];
    const path = (file) => ({ path: /^([A-Za-z]:)?\//.test(file) ? file : `${folder}/${file}` });
    const words = ["arthoi", "view", path(this.files[row]), ...options];
    words.push(...(model ? ["--model", path(model)] : []), "--out", `rollout-${row + 1}.html`);
    const button = html("button", { type: "button", class: "link" }, "Command");
    const cell = html("td", { colspan: this.columns.length + 3 }, commandBox(words));
    const line = html("tr", {}, cell);
    button.onclick = () => (line.isConnected ? line.remove() : button.closest("tr").after(line));
    return button;
  }
}
