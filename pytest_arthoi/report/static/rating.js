// Blind rating: one clip at a time.

/** A clip is on the screen this long before it can be answered. A double click is shorter. */
const SEEN_AFTER_MS = 600;

const { clips } = pageData();
const marks = new Marks(clips);
const answerButtons = [...document.querySelectorAll("[data-answer]")];
let [place, player, waiting, unsaved] = [-1, null, 0, false];

const firstUnmarked = () => {
  const marked = marks.read();
  return clips.findIndex((clip) => !marked.has(clip));
};
const goTo = (index) => address.change({ clip: index + 1 });

function allowAnswers(allowed) {
  clearTimeout(waiting);
  for (const button of answerButtons) button.disabled = !allowed;
}

/** Each clip's script calls this. */
function showClip(name, scene) {
  if (name !== clips[place]) return;
  player?.pause();
  player = new Player(unpacked(scene));
  player.show(0);
  player.play();
  allowAnswers(false);
  waiting = setTimeout(() => allowAnswers(true), SEEN_AFTER_MS);
}

function openClip(index) {
  place = index;
  player?.pause();
  allowAnswers(false);
  byId("absent").hidden = true;
  const script = html("script", { src: `${clips[index]}.js` });
  script.onload = () => script.remove();
  script.onerror = () => (byId("absent").hidden = index !== place);
  document.body.append(script);
}

function refresh() {
  const marked = marks.read();
  byId("place").textContent = `clip ${place + 1} of ${clips.length}`;
  byId("marked").textContent =
    marked.size < clips.length
      ? `${marked.size} of ${clips.length} marked`
      : "All marked. Save the CSV.";
  byId("progress").value = marked.size / clips.length;
  byId("download").disabled = !marked.size;
  byId("unstored").hidden = !marks.unstored.size;
  for (const button of answerButtons) {
    button.ariaPressed = String(marked.get(clips[place]) === button.dataset.answer);
  }
  byId("back").disabled = place === 0;
  byId("next").disabled = place === clips.length - 1;
}

for (const button of answerButtons) {
  button.onclick = (event) => {
    if (event.detail > 1) return; // The second click of a double click.
    marks.set(clips[place], button.dataset.answer);
    unsaved = true;
    const next = place < clips.length - 1 ? place + 1 : firstUnmarked();
    goTo(next < 0 ? place : next);
  };
}
byId("back").onclick = () => goTo(place - 1);
byId("next").onclick = () => goTo(place + 1);
onkeydown = (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.target === byId("rater") || event.repeat || modified) return;
  answerButtons.find((button) => button.dataset.answer[0] === event.key.toLowerCase())?.click();
};
onstorage = onfocus = refresh;
onbeforeunload = (event) => void (unsaved && marks.unstored.size && event.preventDefault());

byId("save").onsubmit = (event) => {
  event.preventDefault();
  // A spreadsheet would run a name that starts like a formula.
  const name = byId("rater")
    .value.trim()
    .replace(/^[=+\-@]/, "'$&");
  const line = ([clip, answer]) => `"${name.replaceAll('"', '""')}",${clip},${answer}\n`;
  const lines = ["rater,clip,done\n", ...Array.from(marks.read(), line)];
  const file = new Blob(lines, { type: "text/csv" });
  const download = `ratings-${name.replace(/[^\p{L}\p{N}]+/gu, "_")}.csv`;
  html("a", { href: URL.createObjectURL(file), download }).click();
  unsaved = false;
};
byId("save").onreset = (event) => {
  const question = `Remove all ${marks.read().size} marks from this browser, in every tab?`;
  if (!confirm(`${question} Save the CSV first.`)) return event.preventDefault();
  marks.clear();
  goTo(0);
};

address.follow((state) => {
  const asked = parseInt(state.get("clip")) - 1;
  const index = clips[asked] ? asked : Math.max(0, firstUnmarked());
  if (index !== asked) address.store({ clip: index + 1 });
  if (index !== place) openClip(index);
  refresh();
});
