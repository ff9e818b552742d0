// The basket. The browser keeps only ids, so that nothing of a shot outlasts the right to see it.
import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { tell } from "../parts/notices.js";
import { session } from "../session.js";
import { Store } from "../store.js";
import { counted } from "../wording.js";

/** @typedef {{shot: string, thread: string, picked: string}} Picked */

export const MOST_PICKS = 10_000; // about 1 MB, in the browser's storage and in an export's form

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
  if (others.length < picks.length) setPicks(others);
  else addPicks([shot], thread);
}

/**
 * If they do not all fit, the first ones do, and the user is told.
 * @param {string[]} shots
 * @param {string} thread
 */
export function addPicks(shots, thread) {
  const [picks, picked] = [readPicks(), new Date().toISOString()];
  const held = new Set(picks.map((pick) => pick.shot));
  const fresh = shots.filter((shot) => !held.has(shot));
  const fitting = fresh.slice(0, MOST_PICKS - picks.length);
  setPicks([...picks, ...fitting.map((shot) => ({ shot, thread, picked }))]);
  const added = `Added ${counted(fitting.length, "shot")}`;
  if (fitting.length < fresh.length) {
    tell(
      new Error(`${added}, and left out the rest: a basket holds ${counted(MOST_PICKS, "shot")}.`),
    );
  } else if (shots.length > 1) {
    tell(fresh.length ? `${added} to the basket.` : "They are all in the basket already.");
  }
}

/** @param {{shotId: string, thread: string}} props */
export function PickButton({ shotId, thread }) {
  const isPicked = usePicks().some((pick) => pick.shot === shotId);
  return html`<${Button} look="quiet" icon="Bookmark" label="Keep in the basket"
    aria-pressed=${isPicked} action=${() => togglePick(shotId, thread)} />`;
}
