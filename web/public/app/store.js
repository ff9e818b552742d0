import { useLayoutEffect, useState } from "../vendor/preact.js";

/**
 * A value that several components show.
 * @template T
 */
export class Store {
  /** @type {Set<() => void>} */
  #listeners = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    for (const listener of this.#listeners) listener();
  }

  /**
   * @param {() => void} listener Called after each change.
   * @returns {() => void} Ends that.
   */
  listen(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** A hook: the value, which renders the component again when it changes. */
  use() {
    return this.usePart((value) => value);
  }

  /**
   * A hook that renders the component again only when this part of the value changes.
   * @template P
   * @param {(value: T) => P} part
   */
  usePart(part) {
    const shown = part(this.value);
    const [, redraw] = useState({});
    useLayoutEffect(() => {
      const listener = () => part(this.value) === shown || redraw({});
      listener();
      return this.listen(listener);
    });
    return shown;
  }
}
