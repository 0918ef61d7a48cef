// The study report: its charts, and the list of rollouts.

function showCharts({ charts, methods }) {
  const look = (method) => lookOf(methods.indexOf(method));
  const long = methods.some((method) => method.length > 36);
  const bodies = charts.map((chart) => {
    const body = html("div");
    const title = html("h2", {}, chart.title, html("small", {}, chart.note));
    const group = { reasons: "rates" }[chart.kind] ?? chart.kind;
    const holder = byId("charts");
    if (!holder.lastChild?.classList.contains(group)) holder.append(html("div", { class: group }));
    holder.lastChild.classList.toggle("long-names", long && group !== "sweep");
    holder.lastChild.append(html("section", { class: "card" }, title, body));
    return body;
  });
  charts.forEach((chart, index) => {
    const body = bodies[index];
    onWidth(body, () => body.replaceChildren(...FIGURES[chart.kind](chart, body.clientWidth, look)));
  });
}

const data = pageData();
showCharts(data);
if (data.rollouts) new RolloutList(data.rollouts);
