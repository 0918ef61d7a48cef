// A rater's marks, kept in the browser. Each mark is stored under its own key and read again at
// every use, so no tab can write an old copy over the marks of another.

class Marks {
  constructor(clips) {
    this.clips = clips;
    this.unstored = new Map();
    this.earlierKey = `arthoi ${clips[0]}`; // The pages of release 0.1 kept all marks here.
  }

  /** The answer for each marked clip, in the order of the clips. */
  read() {
    let stored = () => null;
    try {
      const earlier = JSON.parse(localStorage.getItem(this.earlierKey)) ?? {};
      stored = (clip) => localStorage.getItem(`arthoi mark ${clip}`) ?? earlier[clip];
    } catch {} // A browser may refuse storage to a file.
    const answers = this.clips.map((clip) => [clip, this.unstored.get(clip) ?? stored(clip)]);
    return new Map(answers.filter(([, answer]) => answer));
  }

  set(clip, answer) {
    try {
      localStorage.setItem(`arthoi mark ${clip}`, answer);
      this.unstored.delete(clip);
    } catch {
      this.unstored.set(clip, answer);
    }
  }

  clear() {
    this.unstored.clear();
    try {
      localStorage.removeItem(this.earlierKey);
      for (const clip of this.clips) localStorage.removeItem(`arthoi mark ${clip}`);
    } catch {}
  }
}
