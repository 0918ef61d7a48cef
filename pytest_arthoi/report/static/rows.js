// A table that shows one page of its rows at a time, so that it stays quick at any length.

class PagedTable {
  /** `titles` are the header's cells; `cells` returns those of one row. */
  constructor(holder, titles, cells, size) {
    Object.assign(this, {
      cells,
      size,
      body: html("tbody"),
      count: html("span", { class: "count" }),
    });
    this.buttons = [
      ["Previous", -1],
      ["Next", 1],
    ].map(([label, step]) => {
      const button = html("button", { type: "button" }, label);
      button.onclick = () => this.show(this.rows, this.first + step * size);
      return button;
    });
    const table = html("table", {}, html("thead", {}, html("tr", {}, ...titles)), this.body);
    const pager = html("div", { class: "pager" }, this.count, ...this.buttons);
    holder.replaceChildren(html("div", { class: "scroll" }, table), pager);
  }

  show(rows, first = 0) {
    Object.assign(this, { rows, first });
    const page = Array.from(rows.slice(first, first + this.size));
    this.body.replaceChildren(...page.map((row) => html("tr", {}, ...this.cells(row))));
    const end = first + page.length;
    this.count.textContent = rows.length ? `${first + 1}–${end} of ${rows.length}` : "none";
    this.buttons[0].disabled = first === 0;
    this.buttons[1].disabled = end === rows.length;
    for (const button of this.buttons) button.hidden = rows.length <= this.size;
  }
}
