// What is known of the threads so far, so that a step is drawn before the server answers.

/** @typedef {"earlier" | "later" | "up" | "down"} Direction */

export const SHOWN = { across: 3, down: 3 };
const ASKED = { across: SHOWN.across + 1, down: SHOWN.down + 1 };

/** The time thread and the threads of one kind. */
export class Chart {
  /** @type {Map<string, Api.Shot>} */
  shots = new Map();
  /** @type {Map<string, string>} */
  #links = new Map();
  /** The shot whose thread is being followed up or down. */
  along = "";

  /** @param {string} kind */
  constructor(kind) {
    this.kind = kind;
  }

  /** @param {string} shotId */
  request(shotId) {
    return { shotId, kind: this.kind, along: this.along, ...ASKED };
  }

  /**
   * The next shot's id: empty where the thread ends, and undefined where that is not yet known.
   * @param {string} shotId
   * @param {Direction} direction
   */
  next(shotId, direction) {
    return this.#links.get(`${shotId} ${direction}`);
  }

  /**
   * The shots in one direction, the nearest first.
   * @param {string} shotId
   * @param {Direction} direction
   * @param {number} most
   * @returns {string[]}
   */
  walk(shotId, direction, most) {
    const next = most > 0 && this.next(shotId, direction);
    return next ? [next, ...this.walk(next, direction, most - 1)] : [];
  }

  /** @param {Api.GetNeighbourhoodResponse} neighbourhood */
  learn({ columns, centre }) {
    const times = columns.map(({ shot }) => /** @type {Api.Shot} */ (shot));
    this.#join(times, centre, ASKED.across, "earlier", "later");
    // Word threads overlap, and the links of the centre's must hold.
    for (const index of [...columns.keys(), centre]) {
      const { before, after } = columns[index];
      this.#join([...before, times[index], ...after], before.length, ASKED.down, "up", "down");
    }
  }

  forget() {
    this.shots.clear();
    this.#links.clear();
  }

  /**
   * @param {Api.Shot[]} shots A stretch of a thread.
   * @param {number} middle The one that it was asked for.
   * @param {number} reach How many were asked for on each side. Fewer means the thread ends.
   * @param {Direction} back
   * @param {Direction} on
   */
  #join(shots, middle, reach, back, on) {
    shots.forEach((shot, index) => {
      const { shotId } = shot;
      this.shots.set(shotId, shot);
      if (middle - index < reach)
        this.#links.set(`${shotId} ${back}`, shots[index - 1]?.shotId ?? "");
      if (index - middle < reach)
        this.#links.set(`${shotId} ${on}`, shots[index + 1]?.shotId ?? "");
    });
  }
}
