// An audit's flips, one table per cause.

const { groups, list } = pageData();
const watchedNames = markWatched(list);
const TITLES = ["method", "case", "condition", "seed", "old side", "new side", ""];

function flipLine([method, flipCase, seed, condition, before, after, name], watched, at) {
  const value = ([words, passed]) => html("div", { class: passed === false ? "fail" : "" }, words);
  const values = [before, after].map((side) => side.map(value));
  const cells = [[method], [flipCase], [condition], [seed], ...values].map((content, column) =>
    html("td", { "data-title": TITLES[column] }, ...content),
  );
  const link = html("td", { class: "number" }, replayLink("flips", name, watched));
  return html("tr", { id: name, class: name === at ? "current" : "" }, ...cells, link);
}

const tables = Array.from(document.querySelectorAll(".flips"), (holder, group) => {
  const titles = TITLES.map((title) => html("th", {}, title));
  return new PagedTable(holder, titles, `from${group + 1}`);
});
address.follow((state) => {
  const [watched, at] = [watchedNames(), state.get("at")];
  groups.forEach((flips, group) => {
    const wanted = flips.findIndex((flip) => flip.at(-1) === at);
    tables[group].show(flips, (flip) => flipLine(flip, watched, at), wanted);
  });
});
