// The page's state lives after the "#" of its address: it can be shared, and no proxy logs it.
import { turn } from "./memory.js";
import { Store } from "./store.js";

/** @typedef {Record<string, string | number | string[] | undefined>} Changes */

/** @param {string} entry Of the browser's history. */
export function isOfThisTurn(entry) {
  return entry.startsWith(turn());
}

function read() {
  // No page can empty the history, but Back need not show the last user's searches.
  if (history.state && !isOfThisTurn(history.state) && location.hash.startsWith("#/")) {
    history.replaceState(null, "", "/");
  }
  const [, path = "", query = ""] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  if (!history.state) history.replaceState(`${turn()}${Math.random()}`, "");
  /** @type {string} Names this entry of the browser's history. */
  const entry = history.state;
  return { path: path.split("/"), params: new URLSearchParams(query), hash: location.hash, entry };
}

export const route = new Store(read());
addEventListener("hashchange", () => route.set(read()));

/**
 * @param {string} path
 * @param {URLSearchParams} params
 * @param {Changes} changes An empty value removes its parameter.
 */
export function withParams(path, params, changes) {
  const merged = new URLSearchParams(params);
  for (const [name, value] of Object.entries(changes)) {
    merged.delete(name);
    for (const one of [value ?? []].flat()) if (one !== "") merged.append(name, String(one));
  }
  return merged.size ? `${path}?${merged}` : path;
}

/**
 * A link to another page. An administrator who views as a user goes on doing so.
 * @param {string} path
 * @param {Changes} params
 */
export function link(path, params = {}) {
  const as = route.value.params.get("as") ?? "";
  return withParams(`#/${path}`, new URLSearchParams(), { as, ...params });
}

/**
 * A link to this page in another state.
 * @param {Changes} changes
 */
export function relink(changes) {
  return withParams(`#/${route.value.path.join("/")}`, route.value.params, changes);
}

/** @param {string} address */
export function go(address) {
  history.pushState(null, "", address);
  route.set(read());
}

/**
 * As `go`, for a small step that the Back button should not retrace. A timer or a video may
 * ask for one between a click on a link and its "hashchange", and must not lead the user back.
 * @param {string} address
 */
export function step(address) {
  if (location.hash !== route.value.hash) return;
  history.replaceState(history.state, "", address);
  route.set(read());
}

/**
 * @param {string} videoId
 * @param {number} time Rounded up, so that it stays within the shot that starts there.
 */
export function momentLink(videoId, time) {
  return link(`videos/${videoId}`, { t: Math.ceil(time * 100) / 100 || "" });
}
