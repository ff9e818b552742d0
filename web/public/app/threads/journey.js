import { call } from "../api.js";
import { Store } from "../store.js";
import { Chart } from "./chart.js";

/** @typedef {import("./chart.js").Direction} Direction */

/**
 * Where the user is on the threads. A step shows at once from the chart, which one request at
 * a time keeps up to date. A step off its edge waits its turn, so no key is lost.
 */
export class Journey {
  /** @type {Store<{shotId: string, thread: string, settled: boolean, error?: Error}>} */
  position = new Store({ shotId: "", thread: "", settled: false });
  chart = new Chart("");
  /** @type {Direction[]} */
  #waiting = [];
  #asking = false;

  /**
   * @param {string} shotId
   * @param {string} kind
   */
  visit(shotId, kind) {
    const here = this.position.value;
    if (shotId === here.shotId && kind === this.chart.kind) return;
    if (kind !== this.chart.kind)
      this.chart = Object.assign(new Chart(kind), { shots: this.chart.shots });
    this.jump(shotId, shotId === here.shotId ? here.thread : "search");
  }

  /**
   * @param {string} shotId
   * @param {string} thread What led there.
   */
  jump(shotId, thread) {
    this.#waiting = [];
    this.#arrive(shotId, thread);
  }

  /** @param {Direction} direction */
  step(direction) {
    this.#waiting.push(direction);
    this.#advance();
  }

  #advance() {
    while (this.#waiting.length) {
      const next = this.chart.next(this.position.value.shotId, this.#waiting[0]);
      if (next === undefined) return;
      const direction = this.#waiting.shift();
      if (next)
        this.#arrive(next, direction === "up" || direction === "down" ? this.chart.kind : "time");
    }
  }

  /**
   * @param {string} shotId
   * @param {string} thread
   */
  #arrive(shotId, thread) {
    if (thread !== this.chart.kind || !this.chart.along) this.chart.along = shotId;
    this.position.set({ shotId, thread, settled: false });
    this.#ask();
  }

  async #ask() {
    if (this.#asking) return;
    this.#asking = true;
    const [{ chart }, { shotId }] = [this, this.position.value];
    const error = await call("Threads.GetNeighbourhood", chart.request(shotId)).then(
      (neighbourhood) => void chart.learn(neighbourhood),
      (/** @type {Error} */ failure) => {
        chart.forget();
        return failure;
      },
    );
    this.#asking = false;
    const settled = chart === this.chart && shotId === this.position.value.shotId;
    this.position.set({ ...this.position.value, settled, error: settled ? error : undefined });
    this.#advance();
    if (!settled) this.#ask();
  }
}
