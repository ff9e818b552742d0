import { html, useRef } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useFirst, useLoad } from "../loading.js";
import { Button, More } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { ShotRow } from "../parts/shot.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link } from "../route.js";
import { may } from "../session.js";
import { AddShotsButton } from "../sharing/adding.js";
import { capitalised, counted, dateAndTime } from "../wording.js";
import { setPicks, togglePick, usePicks } from "./picks.js";
import { askToSave } from "./saving.js";

/** @typedef {import("./picks.js").Picked} Picked */

const READ_AT_ONCE = 1000;

/**
 * Adds the picks' shots to those known. One that is gone or hidden maps to nothing.
 * @param {Map<string, Api.Shot | undefined>} known
 * @param {Picked[]} picks
 * @param {AbortSignal} signal
 */
async function readShots(known, picks, signal) {
  const unread = picks.map((pick) => pick.shot).filter((shotId) => !known.has(shotId));
  while (unread.length) {
    const shotIds = unread.splice(0, READ_AT_ONCE);
    const { shots } = await call("Library.GetShots", { shotIds }, signal);
    for (const shotId of shotIds) known.set(shotId, undefined);
    for (const shot of shots) known.set(shot.shotId, shot);
  }
  return known;
}

/**
 * @param {Picked[]} picks
 * @param {Map<string, Api.Shot | undefined>} known
 */
function inOrderOfTime(picks, known) {
  const { compare } = new Intl.Collator([], { numeric: true });
  return picks.toSorted((first, second) => {
    const [a, b] = [known.get(first.shot), known.get(second.shot)];
    if (!a || !b) return Number(!a) - Number(!b);
    return compare(a.video, b.video) || compare(a.videoId, b.videoId) || a.start - b.start;
  });
}

function askToEmpty() {
  ask({
    title: "Empty the basket?",
    verb: "Empty it",
    look: "danger",
    content: html`<p>The picks and their log are forgotten.</p>`,
    submit: () => setPicks([]),
  });
}

export function BasketPage() {
  const picks = usePicks();
  const known = useRef(/** @type {Map<string, Api.Shot | undefined>} */ (new Map())).current;
  const shots = useLoad((signal) => readShots(known, picks, signal), [picks]);
  const { first, more } = useFirst(picks);
  if (!picks.length) {
    return html`<div class="page"><${Heading} title="Basket" />
      <${Empty} icon="Bookmark" title="Nothing is picked yet">
        <p>Keep shots as you search, watch or follow threads. Then export them as clips, as one video or as a list.</p>
        <${Button} href=${link("")}>Explore the library<//>
      <//>
    </div>`;
  }
  /** @param {Picked} pick */
  function footage({ shot, said }) {
    const found = known.get(shot);
    if (!found || !said) return found;
    return {
      ...found,
      start: Math.min(found.start, said.start),
      end: Math.max(found.end, said.end),
    };
  }
  const open = picks.filter((pick) => known.get(pick.shot));
  const exportable = open.filter((pick) => may("export", known.get(pick.shot) ?? { level: "" }));
  const closed = open.length - exportable.length;
  const note =
    counted(picks.length, "shot") +
    (closed ? `. You may not export the footage of ${closed}.` : "");
  return html`<div class="page stack loose">
    <${Heading} title="Basket" note=${note}>
      <${Button} look="quiet" action=${askToEmpty}>Empty the basket<//>
      <${Button} disabled=${shots.busy} action=${() => setPicks(inOrderOfTime(picks, known))}>
        Sort by video and time
      <//>
      <${AddShotsButton} shots=${open.map(footage)} disabled=${shots.busy} />
      <${Button} look="primary" icon="Download" disabled=${shots.busy || !open.length}
        action=${() => askToSave(open, exportable)}>Export<//>
    <//>
    ${loaded(shots, () =>
      table(
        "Picked shots",
        first,
        {
          Rank: (pick) => open.indexOf(pick) + 1 || "",
          Shot: (pick) =>
            footage(pick)
              ? html`<${ShotRow} shot=${footage(pick)} />`
              : html`<span class="muted">No longer available</span>`,
          "Found through": ({ thread }) =>
            capitalised(["search", "video"].includes(thread) ? thread : `${thread} thread`),
          Picked: ({ picked }) => dateAndTime(picked),
          Actions: (pick) => html`<${Button} look="quiet" icon="X"
        label="Take out of the basket" action=${() => togglePick(pick)} />`,
        },
        (pick) => pick.shot,
      ),
    )}
    <${More} more=${more} />
  </div>`;
}
