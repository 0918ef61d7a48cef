// The time slider, and what it moves on every page with a replay: the scene and the joints' dials.

const MOST_DIALS = 3;
const DEGREES = 180 / Math.PI;

/** One joint, seen along its axis. It is drawn shut at 0, and opens the way the reference goes. */
function dial(scene, joint) {
  const at = (side, index) => {
    const array = scene[side].object_joint_pos;
    return entries(array, Math.min(index, (array?.shape[0] ?? 0) - 1), 1)[joint]?.[0] ?? NaN;
  };
  const sliding = scene.joint_types[joint] === "prismatic";
  const values = Array.from(scene.frames, (_, index) => at("reference", index));
  const farthest = values.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));
  const words = (value) =>
    sliding ? `${digits(Math.round(value * 1000))} mm` : `${digits(Math.round(value * DEGREES))}°`;
  const shape = (value) => {
    const way = farthest < 0 ? -value : value;
    const out = clamp((50 * way) / Math.max(Math.abs(farthest), 0.05), -8, 64);
    return sliding
      ? `M${10 + out} 25h48v24h-48z`
      : `M56 66l${58 * Math.cos(way)} ${-58 * Math.sin(way)}`;
  };
  const node = html("div", { class: "dial" });
  const show = (index) => {
    const frame = sliding ? "M6 20H58M6 54H58M6 20V54" : "M4 66H54M116 66H122";
    const picture = svg(
      "svg",
      { width: 124, height: 74 },
      svg("path", { d: frame, class: "frame" }),
    );
    const known = ["reference", "simulated"].filter((side) => !Number.isNaN(at(side, index)));
    for (const side of known) {
      picture.append(
        svg("path", { d: shape(at(side, index)), class: `${side} ${sliding ? "tray" : ""}` }),
      );
    }
    const readings = known.map((side) => html("b", { class: side }, words(at(side, index))));
    node.replaceChildren(
      html("div", { class: "name" }, scene.joint_names[joint] ?? `joint ${joint}`),
      picture,
      html("div", { class: "readings" }, ...readings.toReversed()),
    );
  };
  return { node, show, travel: Math.max(...values) - Math.min(...values) };
}

class Player {
  /** `moved` is called with the index of the kept frame that is shown. */
  constructor(scene, moved = () => {}) {
    Object.assign(this, { scene, moved, slider: byId("time"), button: byId("play") });
    this.replay = new Replay(byId("replay"), scene);
    const joints = entries(scene.reference.object_joint_pos, 0, 1);
    const dials = joints.map((_, joint) => dial(scene, joint));
    this.dials = dials.sort((a, b) => b.travel - a.travel).slice(0, MOST_DIALS);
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
    byId("ended").hidden = frames[index] < this.scene.ran;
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
