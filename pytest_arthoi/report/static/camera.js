// Vectors, and a perspective camera that orbits a point. The world's up axis is z here.

const plus = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const times = (a, k) => [a[0] * k, a[1] * k, a[2] * k];
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** Turns a vector by a quaternion (w, x, y, z) of any length. */
function turned(vector, [w, ...axis]) {
  const twice = times(cross(axis, vector), 2 / (w * w + dot(axis, axis)));
  return plus(vector, plus(times(twice, w), cross(axis, twice)));
}

const EYE_RADII = 4.5;

class Camera {
  /** Dragging turns it and scrolling zooms it. `changed` follows each step, `settled` the last. */
  constructor(canvas, changed, settled) {
    this.canvas = canvas;
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      this.set(this.turn - event.movementX / 130, this.tilt + event.movementY / 130, this.zoom);
      changed();
    };
    canvas.onpointerup = () => settled(this.state);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.set(this.turn, this.tilt, this.zoom * Math.exp(-event.deltaY / 600));
      changed();
      settled(this.state);
    };
    canvas.ondblclick = () => {
      this.set();
      changed();
      settled(null);
    };
    this.set();
  }

  /** `turn` is counted from the direction `home`, which the replay chooses. */
  set(turn = 0, tilt = 0.36, zoom = 1) {
    Object.assign(this, { turn, tilt: clamp(tilt, -0.1, Math.PI / 2), zoom: clamp(zoom, 0.2, 10) });
  }

  get state() {
    return [this.turn, this.tilt, this.zoom].map((value) => value.toFixed(2)).join("_");
  }

  restore(state) {
    const values = (state ?? "").split("_").map(parseFloat);
    this.set(...(values.every(Number.isFinite) ? values : []));
  }

  /** Frames the ball of `radius` around `target`. */
  aim(target, radius) {
    const [azimuth, elevation, canvas] = [this.home + this.turn, this.tilt, this.canvas];
    const level = Math.cos(elevation);
    this.back = [Math.cos(azimuth) * level, Math.sin(azimuth) * level, Math.sin(elevation)];
    this.right = [-Math.sin(azimuth), Math.cos(azimuth), 0];
    this.up = cross(this.back, this.right);
    this.target = target;
    this.distance = EYE_RADII * radius;
    this.middle = [canvas.clientWidth * 0.42, canvas.clientHeight / 2]; // The dials are on the right.
    this.focal = Math.min(...this.middle) * EYE_RADII * this.zoom;
  }

  /** A point's place on the canvas, its distance from the eye, and the pixels of a metre there. */
  project(point) {
    const offset = minus(point, this.target);
    const depth = Math.max(this.distance - dot(offset, this.back), this.distance / 20);
    const scale = this.focal / depth;
    return {
      x: this.middle[0] + dot(offset, this.right) * scale,
      y: this.middle[1] - dot(offset, this.up) * scale,
      depth,
      scale,
    };
  }
}
