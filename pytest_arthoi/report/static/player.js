// The time slider, and what it moves on every page with a replay: the scene, the dials, the parts.

const TOUCHES = { missing: "missing", met: "touching", stray: "also touching" };

class Player {
  /**
   * `moved` gets the index of each kept frame that is shown, `stopped` the frame at which the user
   * leaves the replay, and `turned` the camera's state after the user has moved it.
   */
  constructor(scene, { moved = () => {}, stopped = () => {}, turned = () => {} } = {}) {
    Object.assign(this, { scene, moved, stopped, slider: byId("time"), button: byId("play") });
    this.replay = new Replay(byId("replay"), scene, turned);
    this.dials = dialsOf(scene);
    byId("dials").replaceChildren(...this.dials.map(({ node }) => node));
    byId("undrawn").textContent = scene.undrawn ?? "";
    byId("stage").classList.toggle("empty", this.replay.empty);
    const hasReference = Object.keys(scene.reference).length > 0;
    byId("other").textContent = hasReference ? "reference" : "goal";
    byId("other").hidden = !hasReference && !scene.goal;
    this.slider.max = scene.total - 1;
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    this.slider.onchange = () => this.stop();
    this.button.onclick = () => (this.playing ? this.stop() : this.play());
    onresize = () => this.show(this.frame);
  }

  seek(frame) {
    this.pause();
    this.show(frame);
  }

  stop(frame = this.frame) {
    this.seek(frame);
    this.stopped(this.scene.frames[this.replay.index]);
  }

  /** Shows the kept frame nearest to `frame`. */
  show(frame) {
    const { frames, fps, parts = [] } = this.scene;
    let index = frames.findIndex((kept) => kept >= frame);
    if (index < 0) index = frames.length - 1;
    if (index > 0 && frame - frames[index - 1] < frames[index] - frame) index--;
    this.frame = clamp(frame, 0, this.scene.total - 1);
    this.slider.value = Math.round(this.frame);
    const seconds = html("b", {}, `${(frames[index] / fps).toFixed(2)} s`);
    byId("clock").replaceChildren(seconds, html("small", {}, `frame ${frames[index]}`));
    byId("ended").hidden = frames[index] < this.scene.ran;
    const touches = parts.flatMap(({ name, body, states }) => {
      const state = Object.keys(TOUCHES)[states[index] - 1];
      return state ? [{ name, body, state }] : [];
    });
    const label = ({ name, state }) =>
      html("div", { class: `part ${state}` }, `${name}: ${TOUCHES[state]}`);
    byId("parts").replaceChildren(...touches.map(label));
    this.replay.show(index, touches);
    for (const { show } of this.dials) show(index);
    this.moved(index);
  }

  play() {
    const last = this.scene.total - 1;
    const from = this.frame >= last ? 0 : this.frame;
    const began = performance.now();
    const step = () => {
      const frame = from + ((performance.now() - began) / 1000) * this.scene.fps;
      if (frame >= last) return this.stop(last);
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
