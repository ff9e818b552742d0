// The basket. The browser keeps only ids and times, so that nothing of a shot outlasts the right to see it.
import { html } from "../../vendor/preact.js";
import { keyOf, recall, remember } from "../memory.js";
import { Button } from "../parts/button.js";
import { tell } from "../parts/notices.js";
import { session } from "../session.js";
import { Store } from "../store.js";
import { counted } from "../wording.js";

/**
 * @typedef {object} Found
 * @property {string} shot
 * @property {string} thread What led to it: a kind of thread, "search" or "video".
 * @property {Api.Span} [said] When the words that matched are said. Its footage is to hold them.
 */
/** @typedef {Found & {picked: string}} Picked */

export const MOST_PICKS = 10_000; // 1 to 2 MB, in the browser's storage and in an export's form

/** @type {Store<Picked[]>} */
const basket = new Store([]);
addEventListener("storage", (event) => [keyOf("basket"), null].includes(event.key) && readPicks());
session.listen(readPicks);

function readPicks() {
  if (session.value.user) basket.set(recall("basket") ?? []);
}

export function usePicks() {
  return basket.use();
}

/** @param {Picked[]} picks */
export function setPicks(picks) {
  remember("basket", picks);
  basket.set(picks);
}

/** @param {Found} found */
export function togglePick(found) {
  const others = basket.value.filter((pick) => pick.shot !== found.shot);
  if (others.length < basket.value.length) setPicks(others);
  else addPicks([found]);
}

/**
 * If they do not all fit, the first ones do, and the user is told.
 * @param {Found[]} shots
 */
export function addPicks(shots) {
  const [picks, picked] = [basket.value, new Date().toISOString()];
  const held = new Set(picks.map((pick) => pick.shot));
  const fresh = shots.filter(({ shot }) => !held.has(shot));
  const fitting = fresh.slice(0, MOST_PICKS - picks.length);
  setPicks([...picks, ...fitting.map((found) => ({ ...found, picked }))]);
  const added = `Added ${counted(fitting.length, "shot")}`;
  if (fitting.length < fresh.length) {
    tell(
      new Error(`${added}, and left out the rest: a basket holds ${counted(MOST_PICKS, "shot")}.`),
    );
  } else if (shots.length > 1) {
    tell(fresh.length ? `${added} to the basket.` : "They are all in the basket already.");
  }
}

/** @param {Found} found */
export function PickButton(found) {
  const isPicked = basket.usePart((picks) => picks.some((pick) => pick.shot === found.shot));
  return html`<${Button} look="quiet" icon="Bookmark" label="Keep in the basket"
    aria-pressed=${isPicked} action=${() => togglePick(found)} />`;
}
