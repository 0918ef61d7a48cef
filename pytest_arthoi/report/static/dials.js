// The object's joints as diagrams: a door from above, or a drawer from the side.

const MOST_DIALS = 3;
const DEGREES = 180 / Math.PI;

/** One joint. It is drawn shut at 0. The dashed shape is the reference, or else the goal. */
function dial(scene, joint) {
  const at = (side, index) => {
    const array = scene[side].object_joint_pos;
    if (!array) return side === "reference" ? (scene.goal?.[joint] ?? NaN) : NaN;
    return entries(array, Math.min(index, array.shape[0] - 1), 1)[joint]?.[0] ?? NaN;
  };
  const sliding = scene.joint_types[joint] === "prismatic";
  const over = (side) => Array.from(scene.frames, (_, i) => at(side, i)).filter(Number.isFinite);
  const wanted = scene.reference.object_joint_pos ? [] : over("simulated");
  const values = [...over("reference"), ...wanted];
  const farthest = values.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a), 0);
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
    const picture = svg("svg", { viewBox: "0 0 124 74" }, svg("path", { d: frame, class: "frame" }));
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

/** The dials of the joints that move most. */
function dialsOf(scene) {
  const positions = scene.reference.object_joint_pos ?? scene.simulated.object_joint_pos;
  const dials = Array.from({ length: positions?.shape[1] ?? 0 }, (_, joint) => dial(scene, joint));
  return dials.sort((a, b) => b.travel - a.travel).slice(0, MOST_DIALS);
}
