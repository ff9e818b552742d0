// The basket. The browser keeps only ids, so that nothing of a shot outlasts the right to see it.
import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { session } from "../session.js";
import { Store } from "../store.js";

/** @typedef {{shot: string, thread: string, picked: string}} Picked */

const changes = new Store(0);
addEventListener("storage", () => changes.set(changes.value + 1));

const key = () => `basket/${session.value.user}`;

/** @type {{stored: string | null, picks: Picked[]}} */
let parsed = { stored: null, picks: [] };

function readPicks() {
  const stored = localStorage.getItem(key());
  if (stored !== parsed.stored) parsed = { stored, picks: JSON.parse(stored ?? "[]") };
  return parsed.picks;
}

export function usePicks() {
  changes.use();
  return readPicks();
}

/** @param {Picked[]} picks */
export function setPicks(picks) {
  localStorage.setItem(key(), JSON.stringify(picks));
  changes.set(changes.value + 1);
}

/**
 * @param {string} shot
 * @param {string} thread What led to it: a kind of thread, "search" or "video".
 */
export function togglePick(shot, thread) {
  const picks = readPicks();
  const others = picks.filter((pick) => pick.shot !== shot);
  const picked = new Date().toISOString();
  setPicks(others.length < picks.length ? others : [...picks, { shot, thread, picked }]);
}

/** @param {{shotId: string, thread: string}} props */
export function PickButton({ shotId, thread }) {
  const isPicked = usePicks().some((pick) => pick.shot === shotId);
  return html`<${Button} look="quiet" icon="Bookmark" label="Keep in the basket"
    aria-pressed=${isPicked} action=${() => togglePick(shotId, thread)} />`;
}
