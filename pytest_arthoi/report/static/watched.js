// Which replays of a list were watched. Some browsers give each file its own storage, so the links
// between a list and its replays carry the names too.

function watchedIn(list) {
  const key = `arthoi watched ${list}`;
  const names = (text) => (text ?? "").split(" ").filter(Boolean);
  const watched = new Set();
  return {
    /** Adds these names to those that storage and the address have, and returns them all. */
    with(...more) {
      const state = address.read();
      const carried = state.get("of") === list ? names(state.get("watched")) : [];
      for (const name of [...carried, ...more]) watched.add(name);
      try {
        for (const name of names(localStorage.getItem(key))) watched.add(name);
        localStorage.setItem(key, [...watched].sort().join(" "));
      } catch {} // Without storage, the address still has them.
      return watched;
    },
    get state() {
      return { of: list, watched: [...watched].join(" ") };
    },
  };
}

/** A list's link to the replay `name` in `folder`. The replay's link back restores the list. */
function replayLink(folder, name, watched) {
  const list = address.with({ of: null, watched: null });
  const href = `${folder}/${name}.html#${new URLSearchParams({ list })}`;
  const seen = watched.has(name);
  const link = html("a", { href, class: seen ? "watch watched" : "watch" });
  link.append(seen ? "✓ Watched" : "▶ Watch");
  link.dataset.replay = name;
  return link;
}

/** Keeps a list's marks up to date. Returns the function that gives the watched names. */
function markWatched(list) {
  const watched = watchedIn(list);
  const opened = ({ target }) => target.dataset?.replay && watched.with(target.dataset.replay);
  addEventListener("click", opened);
  addEventListener("auxclick", opened);
  addEventListener("storage", () => address.show());
  return () => watched.with();
}

/** The `order.js` beside a list's replays calls this: it fills in a replay's links. */
function showOrder({ list, names }) {
  const own = decodeURIComponent(location.pathname.split("/").at(-1)).replace(/\.html$/, "");
  const place = names.indexOf(own);
  if (place < 0) return;
  const watched = watchedIn(list);
  watched.with(own);
  const kept = address.read().get("list") ?? "";
  const state = new URLSearchParams({ list: kept, ...watched.state });
  for (const [id, name] of [
    ["previous", names[place - 1]],
    ["next", names[place + 1]],
  ]) {
    if (name) byId(id).href = `${name}.html#${state}`;
  }
  byId("place").textContent = `${place + 1} of ${names.length}`;
  byId("up").hash = address.with({ at: own, ...watched.state }, new URLSearchParams(kept));
  byId("steps").hidden = false;
}
