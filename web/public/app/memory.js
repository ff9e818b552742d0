// What the browser remembers of its present user. The next one finds none of it.
import { browserStorage } from "./storage.js";

const KINDS = /** @type {const} */ (["basket", "player"]);
const TURN = "turn";

/** @typedef {(typeof KINDS)[number]} Kind */

let [user, ownTurn] = ["", ""];

/** Names the time since the last sign-out in any tab. */
export function turn() {
  return browserStorage.getItem(TURN) ?? "";
}

/** @param {string} name Those before them may have left without signing out. */
export function rememberOnly(name) {
  [user, ownTurn] = [name, turn()];
  for (const key of Object.keys(browserStorage)) {
    const kind = KINDS.find((one) => key.startsWith(`${one}/`));
    if (kind && key !== keyOf(kind)) browserStorage.removeItem(key);
  }
}

export function endTurn() {
  browserStorage.setItem(TURN, `${Math.random()} `);
  rememberOnly("");
}

/** @param {Kind} kind */
export function keyOf(kind) {
  return `${kind}/${user}`;
}

/** @param {Kind} kind */
export function recall(kind) {
  return JSON.parse(browserStorage.getItem(keyOf(kind)) ?? "null");
}

/**
 * Keeps nothing for a tab that has yet to hear of a sign-out.
 * @param {Kind} kind
 * @param {unknown} value
 */
export function remember(kind, value) {
  if (user && ownTurn === turn()) browserStorage.setItem(keyOf(kind), JSON.stringify(value));
}
