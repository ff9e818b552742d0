// What the transcript, the editor and the chapters share: a list of words in time.
import { html } from "../../vendor/preact.js";
import { Select } from "../parts/form.js";
import { relink, route, step } from "../route.js";
import { clock } from "../wording.js";
import { useFollowing } from "./following.js";
import { latestAt } from "./reel.js";
import { trackOptions } from "./tracks.js";

/**
 * The ref for the list's panel, and the way to draw each line's button.
 * @param {import("./reel.js").Span[]} lines
 * @param {import("../store.js").Store<number>} time
 */
export function useLines(lines, time) {
  const current = time.usePart((now) => latestAt(lines, now));
  /**
   * A click may shift the list, so the second of a double click does nothing.
   * @type {(index: number, text: string, action: () => void) => unknown}
   */
  const lineButton = (index, text, action) =>
    html`<button aria-current=${index === current}
      onClick=${(/** @type {MouseEvent} */ click) => click.detail < 2 && action()}>
      <small>${clock(lines[index].start)}</small>${" "}<span dir="auto">${text}</span>
    </button>`;
  return { panel: useFollowing(current), lineButton };
}

/**
 * The one that the page's address names, or else the first, and the menu that changes it.
 * @param {Api.WordTrack[]} tracks
 */
export function useTrack(tracks) {
  const chosen = route.use().params.get("track");
  const track = tracks.find(({ key }) => key === chosen) ?? tracks.at(0);
  const menu = html`<${Select} label="Source" options=${trackOptions(tracks)} value=${track?.key}
    choose=${(/** @type {string} */ key) => step(relink({ track: key }))} />`;
  return { track, menu };
}
