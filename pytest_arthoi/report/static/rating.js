// Blind rating: one clip at a time, with the marks kept in this browser until they are cleared.

const { clips } = pageData();
const STORE = `arthoi ${clips[0]}`;
const answerButtons = [...document.querySelectorAll("[data-answer]")];
let marks = {};
let unsaved = false;
let place = 0;
let player = null;

/** A browser may refuse storage to a file. The marks then last until the page is closed. */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    onbeforeunload = (event) => void (unsaved && event.preventDefault());
  }
}

/** Each clip's script calls this. */
function showClip(name, scene) {
  if (name !== clips[place]) return;
  player = new Player(unpacked(scene));
  player.show(0);
  player.play();
  for (const button of answerButtons) button.disabled = false;
}

function refresh() {
  const count = Object.keys(marks).length;
  byId("place").textContent = `clip ${place + 1} of ${clips.length}`;
  byId("marked").textContent =
    count < clips.length ? `${count} of ${clips.length} marked` : "All marked. Save the CSV.";
  for (const button of answerButtons) {
    button.ariaPressed = String(marks[clips[place]] === button.dataset.answer);
  }
  byId("back").disabled = place === 0;
  byId("next").disabled = place === clips.length - 1;
  withStorage((storage) => storage.setItem(STORE, JSON.stringify(marks)));
}

/** No answer can be given until the clip that it would be filed under is on the screen. */
function openClip(index) {
  place = index;
  player?.pause();
  for (const button of answerButtons) button.disabled = true;
  const script = html("script", { src: `${clips[place]}.js` });
  script.onload = () => script.remove();
  script.onerror = () => byId("place").append(": its file is missing; copy the whole folder");
  document.body.append(script);
  refresh();
}

for (const button of answerButtons) {
  button.onclick = () => {
    marks[clips[place]] = button.dataset.answer;
    unsaved = true;
    if (place < clips.length - 1) openClip(place + 1);
    else refresh();
  };
}
byId("back").onclick = () => openClip(place - 1);
byId("next").onclick = () => openClip(place + 1);
onkeydown = (event) => {
  if (event.target === byId("rater") || event.repeat || event.ctrlKey || event.metaKey) return;
  answerButtons.find((button) => button.dataset.answer[0] === event.key.toLowerCase())?.click();
};

byId("save").onsubmit = (event) => {
  event.preventDefault();
  // A spreadsheet would run a name that starts like a formula.
  const name = byId("rater")
    .value.trim()
    .replace(/^[=+\-@]/, "'$&");
  const rows = clips.filter((clip) => marks[clip]);
  const lines = rows.map((clip) => `"${name.replaceAll('"', '""')}",${clip},${marks[clip]}\n`);
  const file = new Blob(["rater,clip,done\n", ...lines], { type: "text/csv" });
  const download = `ratings-${name.replace(/[^\p{L}\p{N}]+/gu, "_")}.csv`;
  html("a", { href: URL.createObjectURL(file), download }).click();
  unsaved = false;
};
byId("save").onreset = (event) => {
  if (!confirm("Remove all marks from this browser?")) return event.preventDefault();
  marks = {};
  openClip(0);
};

withStorage((storage) => (marks = JSON.parse(storage.getItem(STORE)) ?? {}));
openClip(
  Math.max(
    0,
    clips.findIndex((clip) => !marks[clip]),
  ),
);
