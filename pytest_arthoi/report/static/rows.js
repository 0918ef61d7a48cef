// A table that shows one page of its rows at a time, so that it stays quick at any length.

const PAGE_ROWS = 25;

class PagedTable {
  /** `titles` are the header's cells. `key` holds the first row's place in the address. */
  constructor(holder, titles, key) {
    Object.assign(this, { key, body: html("tbody"), count: html("span", { class: "count" }) });
    this.buttons = [
      ["Previous", -1],
      ["Next", 1],
    ].map(([label, step]) => {
      const button = html("button", { type: "button" }, label);
      const turned = () => ({ [key]: this.first + step * PAGE_ROWS || null, at: this.section });
      button.onclick = () => address.change(turned());
      return button;
    });
    this.section = holder.closest("section").id;
    const table = html("table", {}, html("thead", {}, html("tr", {}, ...titles)), this.body);
    const pager = html("div", { class: "pager" }, this.count, ...this.buttons);
    holder.replaceChildren(html("div", { class: "scroll" }, table), pager);
  }

  /** Shows the page that has the place `wanted`, or else the address's. `line` makes one row. */
  show(rows, line, wanted = -1) {
    const place = wanted < 0 ? Number(address.read().get(this.key)) || 0 : wanted;
    this.first = Math.floor(clamp(place, 0, Math.max(0, rows.length - 1)) / PAGE_ROWS) * PAGE_ROWS;
    const page = Array.from(rows.slice(this.first, this.first + PAGE_ROWS));
    this.body.replaceChildren(...page.map((row) => line(row)));
    const end = this.first + page.length;
    this.count.textContent = rows.length ? `${this.first + 1}–${end} of ${rows.length}` : "none";
    this.buttons[0].disabled = this.first === 0;
    this.buttons[1].disabled = end === rows.length;
    for (const button of this.buttons) button.hidden = rows.length <= PAGE_ROWS;
  }
}
