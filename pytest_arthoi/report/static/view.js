// The page of one rollout: one slider moves the replay and every plot.

function startView(data) {
  const { scene } = data;
  let plots = [];
  const player = new Player(scene, (index) => plots.forEach((plot) => plot.move(index)));
  player.show(data.start);

  const holder = byId("plots");
  onWidth(holder, () => {
    plots = data.plots.map((plot, index) =>
      timePlot(plot, data, holder.clientWidth, index === data.plots.length - 1),
    );
    for (const { surface, frameAt } of plots) {
      surface.onpointerdown = surface.onpointermove = (event) => {
        const x = event.clientX - surface.getBoundingClientRect().left;
        if (event.buttons === 1) player.seek(frameAt(x));
      };
    }
    holder.replaceChildren(...plots.map(({ node }) => node));
    player.show(player.slider.valueAsNumber);
  });

  for (const button of document.querySelectorAll("[data-frame]")) {
    button.onclick = () => player.seek(Number(button.dataset.frame));
  }
  byId("thinned").hidden = scene.frames.length === scene.total;
  byId("thinned").textContent =
    `${scene.frames.length} of ${scene.total} frames are drawn, ` +
    "among them the worst of every stretch. The verdict reads all of them.";
}

const data = pageData();
if (data.scene) startView(data);
