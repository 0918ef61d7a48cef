// A command that runs as printed, in any folder. The page holds paths relative to itself, and so
// names no folder of the computer that wrote it.

const ON_WINDOWS = /^\/[A-Za-z]:/.test(location.pathname);

function quoted(word) {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return ON_WINDOWS ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Shows a command. Each of `words` is text, or `{path}` for a file. */
function commandBox(words) {
  const local = location.protocol === "file:";
  const here = decodeURIComponent(location.pathname).slice(ON_WINDOWS ? 1 : 0);
  const folder = local ? here.replace(/[^/]*$/, "") : "./";
  const whole = (path) => (/^([A-Za-z]:)?\//.test(path) ? path : folder + path);
  const text = words.map((word) => quoted(word.path ? whole(word.path) : word)).join(" ");
  const code = html("code", {}, text);
  code.onclick = () => getSelection().selectAllChildren(code);
  const where = local ? "" : html("p", { class: "note" }, "Run it in the folder of this page.");
  return html("div", { class: "command" }, code, where);
}
