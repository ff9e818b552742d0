import { html, useRef } from "../../vendor/preact.js";
import { ApiError, call, download } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { Field } from "../parts/form.js";
import { ShotRow } from "../parts/shot.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link } from "../route.js";
import { may } from "../session.js";
import { capitalised, counted, dateAndTime } from "../wording.js";
import { setPicks, togglePick, usePicks } from "./picks.js";

/** @typedef {import("./picks.js").Picked} Picked */

const READ_AT_ONCE = 50;

/**
 * Adds the picks' shots to those known. One that is gone or hidden maps to nothing.
 * @param {Map<string, Api.Shot | undefined>} known
 * @param {Picked[]} picks
 * @param {AbortSignal} signal
 */
async function readShots(known, picks, signal) {
  const unread = picks.map((pick) => pick.shot).filter((shotId) => !known.has(shotId));
  /** @param {string} shotId */
  const read = (shotId) =>
    call("Library.GetShot", { shotId }, signal).then(
      ({ shot }) => known.set(shotId, shot),
      (error) => {
        if (!(error instanceof ApiError && error.code === "not_found")) throw error;
        known.set(shotId, undefined);
      },
    );
  while (unread.length) await Promise.all(unread.splice(0, READ_AT_ONCE).map(read));
  return known;
}

/**
 * @param {"csv" | "trec" | "zip"} kind
 * @param {Picked[]} picks
 */
function save(kind, picks, topic = "1") {
  const body = new URLSearchParams([["topic", topic], ...picks.flatMap(Object.entries)]);
  return download(`/media/basket.${kind}`, `basket.${kind}`, { method: "POST", body });
}

/** @param {Picked[]} picks */
function askForTopic(picks) {
  ask({
    title: "Save as a TREC run",
    verb: "Save",
    content: html`<${Field} label="Topic" name="topic" value="1" required
      hint="The shots are ranked in the order in which you picked them." />`,
    submit: (answers) => save("trec", picks, answers.given("topic")),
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
  if (!picks.length) {
    return html`<div class="page"><${Heading} title="Basket" />
      <${Empty} icon="Bookmark" title="Nothing is picked yet">
        <p>Keep shots as you search, watch or follow threads. Then save them as clips, CSV or a TREC run.</p>
        <${Button} href=${link("")}>Explore the library<//>
      <//>
    </div>`;
  }
  const open = picks.filter((pick) => known.get(pick.shot));
  const clips = open.filter((pick) => may("export", known.get(pick.shot) ?? { level: "" }));
  const closed = open.length - clips.length;
  const note =
    counted(picks.length, "shot") + (closed ? `. You may not export ${closed} as clips.` : "");
  return html`<div class="page stack loose">
    <${Heading} title="Basket" note=${note}>
      <${Button} look="quiet" action=${askToEmpty}>Empty the basket<//>
      <${Button} disabled=${shots.busy || !open.length} action=${() => askForTopic(open)}>TREC run<//>
      <${Button} disabled=${shots.busy || !open.length} action=${() => save("csv", open)}>CSV<//>
      <${Button} look="primary" icon="Download" disabled=${shots.busy || !clips.length}
        action=${() => save("zip", clips)}>Clips<//>
    <//>
    ${loaded(shots, () =>
      table(
        "Picked shots",
        picks,
        {
          Rank: (pick) => open.indexOf(pick) + 1 || "",
          Shot: ({ shot }) =>
            known.get(shot)
              ? html`<${ShotRow} shot=${known.get(shot)} />`
              : html`<span class="muted">No longer available</span>`,
          "Found through": ({ thread }) =>
            capitalised(["search", "video"].includes(thread) ? thread : `${thread} thread`),
          Picked: ({ picked }) => dateAndTime(picked),
          Actions: ({ shot, thread }) => html`<${Button} look="quiet" icon="X"
        label="Take out of the basket" action=${() => togglePick(shot, thread)} />`,
        },
        (pick) => pick.shot,
      ),
    )}
  </div>`;
}
