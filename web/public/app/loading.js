// Hooks that hold the outcome of a request.
import { useEffect, useLayoutEffect, useRef, useState } from "../vendor/preact.js";

const ROWS_AT_ONCE = 100;

/**
 * @template T
 * @typedef {{value?: T, error?: Error, busy: boolean, reload: () => void}} Loading
 */

/**
 * Loads again when an input changes. The last value stays on show meanwhile.
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} load
 * @param {unknown[]} inputs
 * @returns {Loading<T>}
 */
export function useLoad(load, inputs) {
  const [state, setState] = useState(/** @type {Omit<Loading<T>, "reload">} */ ({ busy: true }));
  const [attempt, setAttempt] = useState(0);
  useLayoutEffect(() => {
    const stale = new AbortController();
    setState(({ value }) => ({ value, busy: true }));
    load(stale.signal).then(
      (value) => stale.signal.aborted || setState({ value, busy: false }),
      (error) => stale.signal.aborted || setState({ error, busy: false }),
    );
    return () => stale.abort();
  }, [...inputs, attempt]);
  return { ...state, reload: () => setAttempt((count) => count + 1) };
}

/**
 * As `useLoad`, for the pages of a list. `more` is there while another page is.
 * @template {{nextPageToken: string}} T
 * @param {(pageToken: string, signal?: AbortSignal) => Promise<T>} load
 * @param {unknown[]} inputs
 * @returns {Loading<T[]> & {more?: () => Promise<void>}}
 */
export function usePages(load, inputs) {
  const loading = useLoad(async (signal) => [await load("", signal)], inputs);
  const [, redraw] = useState({});
  const pages = loading.value;
  const token = pages?.at(-1)?.nextPageToken;
  if (!token || loading.busy) return loading;
  const more = async () => {
    pages.push(await load(token));
    redraw({});
  };
  return { ...loading, more };
}

/**
 * The start of a list that is too long to draw at once. `more` is there while it goes on.
 * @template T
 * @param {T[]} list
 */
export function useFirst(list) {
  const [count, setCount] = useState(ROWS_AT_ONCE);
  const more = count < list.length ? () => setCount(count + ROWS_AT_ONCE) : undefined;
  return { first: list.slice(0, count), more };
}

/**
 * @param {() => void} action
 * @param {number} milliseconds Between calls, or 0 for none.
 */
export function useRepeat(action, milliseconds) {
  const latest = useRef(action);
  latest.current = action;
  useEffect(() => {
    if (!milliseconds) return;
    const timer = setInterval(() => document.hidden || latest.current(), milliseconds);
    return () => clearInterval(timer);
  }, [milliseconds]);
}
