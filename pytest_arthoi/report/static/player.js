// The time slider, and what it moves on every page with a replay: the scene and the joints' dials.

const MOST_DIALS = 3;

/** One joint, seen along its axis: how far each side is from where the reference starts. */
function dial(scene, joint) {
  const at = (side, index) => {
    const array = scene[side].object_joint_pos;
    return entries(array, Math.min(index, (array?.shape[0] ?? 0) - 1), 1)[joint]?.[0];
  };
  const sliding = scene.joint_types[joint] === "prismatic";
  const moved = (side, index) => {
    const way = at(side, index) - at("reference", 0);
    return sliding ? way : Math.atan2(Math.sin(way), Math.cos(way));
  };
  const ways = Array.from(scene.frames, (_, index) => moved("reference", index));
  const goal = ways.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a), 0);
  const sign = Math.sign(goal) || 1;
  const words = (way) => {
    if (Number.isNaN(way)) return "–";
    return sliding ? `${digits(Math.round(way * 1000))} mm` : `${digits(Math.round(way * 57.29578))}°`;
  };
  const node = html("div", { class: "dial" });
  const show = (index) => {
    const picture = svg("svg", { width: 124, height: 74 });
    picture.append(svg("path", { d: sliding ? "M6 20H58M6 54H58M6 20V54" : "M4 66H54M116 66H122", class: "frame" }));
    for (const side of ["reference", "simulated"]) {
      const way = moved(side, index) * sign;
      if (Number.isNaN(way)) continue;
      const out = clamp((50 * way) / Math.max(Math.abs(goal), 0.05), -8, 64);
      const d = sliding
        ? `M${10 + out} 25h48v24h-48z`
        : `M56 66l${58 * Math.cos(way)} ${-58 * Math.sin(way)}`;
      picture.append(svg("path", { d, class: `${side} ${sliding ? "tray" : "leaf"}` }));
    }
    const reading = html("b", {}, words(moved("simulated", index)));
    node.replaceChildren(
      html("div", { class: "name" }, scene.joint_names[joint] ?? `joint ${joint}`),
      picture,
      html("div", {}, reading, ` · ref. ${words(moved("reference", index))}`),
    );
  };
  return { node, show, size: Math.abs(goal) };
}

class Player {
  /** `moved` is called with the index of the kept frame that is shown. */
  constructor(scene, moved = () => {}) {
    Object.assign(this, { scene, moved, slider: byId("time"), button: byId("play") });
    this.replay = new Replay(byId("replay"), scene);
    const joints = entries(scene.reference.object_joint_pos, 0, 1);
    const dials = joints.map((_, joint) => dial(scene, joint));
    this.dials = dials.sort((a, b) => b.size - a.size).slice(0, MOST_DIALS);
    byId("dials").replaceChildren(...this.dials.map(({ node }) => node));
    this.slider.max = scene.total - 1;
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    this.button.onclick = () => (this.playing ? this.pause() : this.play());
    onresize = () => this.replay.show(this.replay.index);
  }

  /** Stops, and shows the kept frame nearest to `frame`. */
  seek(frame) {
    this.pause();
    this.show(frame);
  }

  show(frame) {
    const { frames, fps } = this.scene;
    let index = frames.findIndex((kept) => kept >= frame);
    if (index < 0) index = frames.length - 1;
    if (index > 0 && frame - frames[index - 1] < frames[index] - frame) index--;
    this.slider.value = Math.round(frame);
    const seconds = html("b", {}, `${(frames[index] / fps).toFixed(2)} s`);
    byId("clock").replaceChildren(seconds, html("small", {}, `frame ${frames[index]}`));
    this.replay.show(index);
    for (const { show } of this.dials) show(index);
    this.moved(index);
  }

  play() {
    const last = this.scene.total - 1;
    const from = this.slider.valueAsNumber >= last ? 0 : this.slider.valueAsNumber;
    const began = performance.now();
    const step = () => {
      const frame = from + ((performance.now() - began) / 1000) * this.scene.fps;
      if (frame >= last) return this.seek(last);
      this.show(frame);
      this.playing = requestAnimationFrame(step);
    };
    this.button.textContent = "Pause";
    step();
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = 0;
    this.button.textContent = "Play";
  }
}
