// The page of one rollout: one slider moves the replay and every plot.

function startView(data) {
  const { scene } = data;
  let plots = [];
  const player = new Player(scene, {
    moved: (index) => plots.forEach((plot) => plot.move(index)),
    stopped: (frame) => address.store({ frame }),
    turned: (view) => address.store({ view }),
  });
  address.follow((state) => {
    const frame = parseInt(state.get("frame"));
    player.replay.camera.restore(state.get("view"));
    player.seek(Number.isNaN(frame) ? data.start : frame);
  });

  const holder = byId("plots");
  onWidth(holder, () => {
    plots = data.plots.map((plot, index) =>
      timePlot(plot, data, holder.clientWidth, index === 0, index === data.plots.length - 1),
    );
    for (const { surface, frameAt } of plots) {
      surface.onpointerdown = surface.onpointermove = (event) => {
        if (event.buttons !== 1) return;
        surface.setPointerCapture(event.pointerId);
        player.seek(frameAt(event.clientX - surface.getBoundingClientRect().left));
      };
      surface.onlostpointercapture = () => player.stop();
    }
    holder.replaceChildren(...plots.map(({ node }) => node));
    player.show(player.frame);
  });

  for (const button of document.querySelectorAll("[data-frame]")) {
    button.onclick = () => {
      player.stop(Number(button.dataset.frame));
      byId("replay").scrollIntoView({ block: "nearest" });
    };
  }
  byId("thinned").hidden = scene.frames.length === scene.total;
  byId("thinned").textContent =
    `${scene.frames.length} of ${scene.total} frames are drawn, ` +
    "among them the worst of every stretch. The verdict reads all of them.";
}

const data = pageData();
if (data.scene) startView(data);
if (data.command) byId("send").append(commandBox(data.command));
