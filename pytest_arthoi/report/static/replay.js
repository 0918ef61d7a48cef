// The 3D replay, painted back to front on a 2D canvas, so that it needs no graphics card.

const LOOKS = {
  reference: { bone: "#c2c9d4", joint: "#aab3c1", width: 0.75, edge: "#7b8594", dash: [5, 4] },
  simulated: { bone: "#2563eb", joint: "#1e40af", width: 1, edge: "#9a5b0b", dash: [] },
};
const FACES = [
  [0, 1, 3, 2],
  [4, 5, 7, 6],
  [0, 1, 5, 4],
  [2, 3, 7, 6],
  [0, 2, 6, 4],
  [1, 3, 7, 5],
];
/** A part that touches is a disc, and one that is missing a ring, so colour is not needed. */
const TOUCH_LOOKS = {
  met: { stroke: "white", fill: "#16a34a", radius: 9, width: 2 },
  stray: { stroke: "white", fill: "#c026a3", radius: 7, width: 2 },
  missing: { stroke: "#d92638", fill: "#ffffff66", radius: 12, width: 4 },
};
/** The view is at most this many times as wide as the robot. */
const WIDEST = 1.9;

/** The box around points: its lowest corner, its centre, its size, and the farthest point's reach. */
function extent(points) {
  const ends = (pick) =>
    [0, 1, 2].map((axis) => points.reduce((end, point) => pick(end, point[axis]), points[0][axis]));
  const [low, high] = [ends(Math.min), ends(Math.max)];
  const centre = times(plus(low, high), 0.5);
  const reach = points.reduce((far, p) => Math.max(far, Math.hypot(...minus(p, centre))), 0);
  return { low, centre, size: minus(high, low), reach };
}

class Replay {
  constructor(canvas, scene, turned) {
    Object.assign(this, { canvas, scene, index: 0, pen: canvas.getContext("2d") });
    this.upright = scene.y_up ? ([x, y, z]) => [x, -z, y] : (point) => point;
    const { link_points: points } = scene;
    const count = points?.length ? points.shape[0] : 0;
    this.outlines = Array.from({ length: count }, (_, link) => outline(entries(points, link, 3)));
    this.camera = new Camera(canvas, () => this.show(this.index, this.touches), turned);
    this.survey();
  }

  /** One side's bodies, links and base at a kept frame. A side that has ended stays as it was. */
  pose(side, index) {
    const arrays = this.scene[side];
    const at = (name, size) =>
      entries(arrays[name], Math.min(index, (arrays[name]?.shape[0] ?? 0) - 1), size);
    const quats = at("link_quat", 4);
    const links = at("link_pos", 3).map((origin, link) => {
      const place = (point) => this.upright(plus(origin, turned(point, quats[link])));
      const shape = quats[link] && this.outlines[link];
      const axes = quats[link]
        ? [
            [0.15, 0, 0],
            [0, 0.15, 0],
            [0, 0, 0.15],
          ].map(place)
        : [];
      if (!shape) return { corners: [], dots: [this.upright(origin)], axes };
      return { corners: shape.corners.map(place), dots: shape.dots.map(place), axes: [] };
    });
    const [base] = at("object_root_pos", 3).map(this.upright);
    const [root] = at("root_pos", 3);
    const bodies = at("body_mm", 3).map((offset) => this.upright(plus(root, times(offset, 0.001))));
    return { bodies, links, base };
  }

  /** Finds the floor, and a view from the side that holds the robot and the moving links. */
  survey() {
    const { frames, reference, root, parents } = this.scene;
    const has = (arrays) => ["root_pos", "link_pos"].filter((name) => arrays[name]?.length).length;
    const side = has(reference) >= has(this.scene.simulated) ? "reference" : "simulated";
    const poses = [0, 0.2, 0.4, 0.6, 0.8, 1].map((t) =>
      this.pose(side, Math.round(t * (frames.length - 1))),
    );
    const moving = (pose) => pose.links.filter((_, link) => this.scene.moving[link] !== false);
    const solid = (pose) => moving(pose).flatMap((link) => [...link.corners, ...link.dots]);
    const points = poses.flatMap((pose) => [...pose.bodies, ...solid(pose)]);
    const [first] = poses;
    this.empty = !points.length;
    if (this.empty) points.push([0, 0, 0]);
    const { low, centre, size } = extent(points);
    this.floor = Math.abs(low[2]) < 0.2 ? 0 : low[2] - 0.05;
    this.centre = centre;
    const whole = Math.max(size[2] * 0.66, Math.hypot(size[0], size[1]) * 0.45);
    const robot = first.bodies.length > 2 ? extent(first.bodies).reach : Infinity;
    this.radius = Math.max(0.2, Math.min(whole, Math.max(WIDEST * robot, size[2] * 0.66)));
    const bones = first.bodies.map((point, body) =>
      minus(point, first.bodies[parents[body]] ?? point),
    );
    const longest = Math.max(0.05, ...bones.map((bone) => Math.hypot(...bone)));
    this.boneWidth = Math.min(0.036, longest / 9);
    const from = first.bodies[root] ?? this.centre;
    const ahead = minus(first.base ?? this.centre, from);
    // From the side and a little behind the robot, where the least of a wall is in the way.
    const walls = first.links.filter((link) => !moving(first).includes(link));
    const blocked = (angle) =>
      walls
        .flatMap(({ corners }) => corners)
        .map((corner) => dot(minus(corner, from), [Math.cos(angle), Math.sin(angle), 0]))
        .reduce((most, nearer) => Math.max(most, nearer), 0.1);
    const angles = [-2.15, 2.15, -2.5, 2.5].map((turn) => Math.atan2(ahead[1], ahead[0]) + turn);
    this.camera.home = angles.reduce((best, a) => (blocked(a) < blocked(best) - 0.01 ? a : best));
  }

  /** The ball to frame. It stays on the scene until the robot would leave it, and then follows. */
  framing(bodies) {
    if (!bodies.length) return [this.centre, this.radius];
    const { centre, reach } = extent(bodies);
    const radius = Math.max(this.radius, 1.15 * reach);
    const slack = (radius - 1.15 * reach) / Math.max(1, this.camera.zoom) ** 2;
    const away = minus(this.centre, centre);
    return [plus(centre, times(away, Math.min(1, slack / Math.hypot(...away)) || 0)), radius];
  }

  /** Paints a kept frame. `touches` has the body and the state of each part that is marked. */
  show(index, touches = []) {
    Object.assign(this, { index, touches });
    if (this.empty) return;
    const { canvas, pen } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineCap = pen.lineJoin = "round";
    const [reference, simulated] = ["reference", "simulated"].map((side) => this.pose(side, index));
    const [target, radius] = this.framing((simulated.bodies.length ? simulated : reference).bodies);
    this.camera.aim(target, radius);
    this.paintFloor(target, simulated);
    // The object never covers a skeleton, and the reference never covers the simulation.
    const poses = Object.entries({ reference, simulated });
    const layers = [
      ...poses.map(([side, pose]) => [...this.object(pose, side)]),
      ...poses.map(([side, pose]) => [...this.skeleton(pose, LOOKS[side])]),
    ];
    const depth = ({ points }) =>
      points.reduce((sum, point) => sum + this.camera.project(point).depth, 0) / points.length;
    for (const shapes of layers) {
      shapes.sort((a, b) => depth(b) - depth(a)).forEach((shape) => this.paint(shape));
    }
    for (const { body, state } of touches) {
      if (simulated.bodies[body]) this.paintTouch(simulated.bodies[body], TOUCH_LOOKS[state]);
    }
  }

  paintTouch(point, { stroke, fill, radius, width }) {
    const { pen } = this;
    const { x, y } = this.camera.project(point);
    Object.assign(pen, { strokeStyle: stroke, fillStyle: fill, lineWidth: width });
    pen.setLineDash([]);
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }

  /** Paints a line or a face through `points`. Its `width` is in metres, else it is thin. */
  paint({ points, stroke, fill, width, dash = [] }) {
    const { pen } = this;
    const seen = points.map((point) => this.camera.project(point));
    pen.beginPath();
    pen.moveTo(seen[0].x, seen[0].y);
    for (const { x, y } of seen) pen.lineTo(x + 0.01, y);
    if (seen.length > 2) pen.closePath();
    if (fill) {
      pen.fillStyle = fill;
      pen.fill();
    }
    pen.setLineDash(dash);
    pen.lineWidth = width ? width * seen[0].scale : 1;
    pen.strokeStyle = stroke;
    pen.stroke();
  }

  paintFloor(target, pose) {
    const step = this.radius < 0.5 ? 0.1 : 0.5;
    const reach = Math.min(12, Math.ceil((this.radius * 2) / step));
    const [x, y] = target.map((value) => Math.round(value / step));
    const at = (i, j) => [(x + i) * step, (y + j) * step, this.floor];
    for (let i = -reach; i <= reach; i++) {
      for (let j = -reach; j < reach; j++) {
        const stroke = `rgba(100,116,139,${Math.max(0, 0.3 * (1 - Math.hypot(i, j + 0.5) / reach))})`;
        this.paint({ points: [at(i, j), at(i, j + 1)], stroke });
        this.paint({ points: [at(j, i), at(j + 1, i)], stroke });
      }
    }
    for (const bone of this.skeleton(pose, LOOKS.simulated)) {
      const points = bone.points.map(([u, v]) => [u, v, this.floor]);
      this.paint({ points, stroke: "#e2e6ec", width: bone.width });
    }
  }

  *skeleton({ bodies }, look) {
    const width = this.boneWidth * look.width;
    for (const [body, point] of bodies.entries()) {
      const parent = bodies[this.scene.parents[body]];
      if (parent) yield { points: [point, parent], stroke: look.bone, width };
      const head = /^head(_link)?$/i.test(this.scene.body_names[body] ?? "");
      const points = [point];
      yield { points, stroke: head ? look.bone : look.joint, width: head ? 0.17 : width * 1.15 };
    }
  }

  *object({ links, base }, side) {
    const { edge: stroke, dash } = LOOKS[side];
    const solid = side === "simulated";
    for (const [link, { corners, dots, axes }] of links.entries()) {
      const fixed = this.scene.moving[link] === false;
      const fill = solid && (fixed ? "rgba(148,163,184,.1)" : "rgba(245,158,11,.26)");
      const edge = fixed ? "rgba(100,116,139,.5)" : stroke;
      for (const face of corners.length ? FACES : []) {
        yield { points: face.map((corner) => corners[corner]), stroke: edge, fill, dash };
      }
      for (const dot of solid && !fixed ? dots : []) yield { points: [dot], stroke, width: 0.018 };
      for (const end of axes) yield { points: [dots[0], end], stroke, width: 0.008, dash };
    }
    if (base && !links.length) {
      // The file says where the object stands, and nothing of its shape.
      const around = [...Array(24).keys()].map((i) => (i * Math.PI) / 12);
      const ring = around.map((a) =>
        plus(base, times([Math.cos(a), Math.sin(a), 0], this.radius / 7)),
      );
      yield { points: ring, stroke, fill: solid && "rgba(245,158,11,.42)", dash };
      const { x, y } = this.camera.project(base);
      Object.assign(this.pen, { font: "13px sans-serif", fillStyle: stroke, textAlign: "center" });
      if (solid) this.pen.fillText("object's base", x, y + 32);
    }
  }
}
