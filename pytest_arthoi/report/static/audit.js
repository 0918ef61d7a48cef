// An audit's flips, one table per cause.

function flipCells([method, flipCase, seed, condition, before, after, page]) {
  const value = ([words, passed]) => html("div", { class: passed === false ? "fail" : "" }, words);
  return [
    ...[method, flipCase, condition, seed].map((name) => html("td", {}, name)),
    ...[before, after].map((values) => html("td", {}, ...values.map(value))),
    html("td", { class: "number" }, html("a", { href: page }, "Watch ▸")),
  ];
}

const holders = document.querySelectorAll(".flips");
pageData().groups.forEach((flips, group) => {
  const titles = ["method", "case", "condition", "seed", "old side", "new side", ""];
  const header = titles.map((title) => html("th", {}, title));
  new PagedTable(holders[group], header, flipCells, 25).show(flips);
});
