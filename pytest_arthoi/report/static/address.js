// A page's state lives in its address, after the `#`. So Back restores it, and a link can send it.

const address = {
  listeners: [],
  writes: [],
  pending: null,

  read() {
    return new URLSearchParams(this.pending ?? location.hash.slice(1));
  },

  /** The state with these changes, as text. A value that is null or empty removes its key. */
  with(changes, state = this.read()) {
    for (const [key, value] of Object.entries(changes)) {
      if (value === null || value === "") state.delete(key);
      else state.set(key, value);
    }
    return state.toString();
  },

  /** Stores changes that the page already shows. Browsers limit how often the address may change. */
  store(changes) {
    const waiting = this.pending !== null;
    this.pending = this.with(changes);
    this.writes = this.writes.filter((time) => performance.now() - time < 4000);
    if (this.writes.length < 10) this.flush();
    else if (!waiting) setTimeout(() => this.flush(), 400);
  },

  flush() {
    if (this.pending === null) return;
    history.replaceState("visited", "", `#${this.pending}`);
    this.writes.push(performance.now());
    this.pending = null;
  },

  /** Stores changes, and shows them. */
  change(changes) {
    this.store(changes);
    this.show();
  },

  /** Calls `listener` with the state now, and whenever the state changes. */
  follow(listener) {
    this.listeners.push(listener);
    listener(this.read());
  },

  show() {
    for (const listener of this.listeners) listener(this.read());
  },

  /** Shows the state. A new visit scrolls to the element `at`; after Back the browser scrolls. */
  arrive() {
    this.pending = null;
    this.show();
    const target = history.state ? null : byId(this.read().get("at"));
    if (!target) return;
    target.scrollIntoView({ block: target.tagName === "TR" ? "center" : "start" });
    history.replaceState("visited", "");
  },
};

addEventListener("hashchange", () => address.arrive());
addEventListener("pageshow", () => address.arrive());
addEventListener("click", (event) => {
  address.flush();
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // A link to a part of the page keeps the state. Any other one replaces it.
  const part = href.slice(1);
  history.pushState(null, "", byId(part) ? `#${address.with({ at: part })}` : href);
  address.arrive();
});
