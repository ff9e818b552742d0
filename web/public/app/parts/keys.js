// Keys that work anywhere on a page, unless the control that has the focus needs them.
import { html, useLayoutEffect, useRef } from "../../vendor/preact.js";
import { browserStorage } from "../storage.js";
import { openDialog } from "./dialog.js";

const LETTERS_OFF = "letter-keys-off";
const TAKE_EVERY_KEY = "dialog, textarea, input:not([type=range], [type=checkbox])";
const TAKE_ALL_BUT_LETTERS = "select, input:not(.timeline *)";
/** @type {Record<string, string>} */
const TAKEN_BY = { " ": "button, summary", Enter: "a, button, summary" };

const LISTED = {
  Everywhere: { "/": "Search", "?": "This list" },
  "On a video's page": {
    "Space K": "Play or pause",
    "← →": "5 seconds back or on",
    "↑ ↓": "Skim level up or down",
    "I O": "Mark where a range starts and ends",
    "< >": "Slower or faster",
    M: "Mute",
    F: "Full screen",
  },
};

/** @param {Record<string, () => unknown>} actions By `event.key`, with letters in lower case. */
export function useKeys(actions) {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    /** @param {KeyboardEvent} event */
    function onKey(event) {
      const action = latest.current[event.key] ?? latest.current[event.key?.toLowerCase()];
      if (!action || !isFree(event)) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

/** @param {KeyboardEvent} event */
function isFree({ key, altKey, ctrlKey, metaKey, defaultPrevented }) {
  if (altKey || ctrlKey || metaKey || defaultPrevented) return false;
  const isLetter = key.trim().length === 1;
  if (isLetter && browserStorage.getItem(LETTERS_OFF)) return false;
  const takers = [TAKE_EVERY_KEY, !isLetter && TAKE_ALL_BUT_LETTERS, TAKEN_BY[key]];
  return !document.activeElement?.closest(takers.filter(Boolean).join());
}

/** @param {{keys: Record<string, string>}} props What they do, by their names. */
export function KeyList({ keys, ...rest }) {
  return html`<dl class="keys" ...${rest}>
    ${Object.entries(keys).map(
      ([names, does]) =>
        html`<dt>${names.split(" ").map((name) => html`<kbd>${name}</kbd>${" "}`)}</dt><dd>${does}</dd>`,
    )}
  </dl>`;
}

export function showKeys() {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onChange = ({ currentTarget }) =>
    browserStorage.setItem(LETTERS_OFF, currentTarget.checked ? "yes" : "");
  openDialog(
    "Keys",
    html`${Object.entries(LISTED).map(([where, keys]) => html`<h3>${where}</h3><${KeyList} keys=${keys} />`)}
      <div class="checks"><label>
        <input type="checkbox" defaultChecked=${!!browserStorage.getItem(LETTERS_OFF)} onChange=${onChange} />
        Turn off letters and signs, as for speech input
      </label></div>`,
  );
}
