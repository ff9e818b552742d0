import { html, useEffect, useLayoutEffect, useRef, useState } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { closeDialog } from "../parts/dialog.js";
import { Form } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { capitalised, conceptTrail, counted, inUtc } from "../wording.js";
import { RuleSentence } from "./rule_sentence.js";

const LEVELS = /** @type {const} */ (["find", "preview", "play", "export"]);

/**
 * @typedef {Api.PolicyChange | Api.ApplyHierarchyResponse | Api.MoveEffect} Change
 * @typedef {(answers: import("../parts/form.js").Answers, dryRun: boolean) => Promise<Change>} Changer
 */

/**
 * A form that changes who sees what. It saves only what it has just shown the dry run of.
 * @param {object} props
 * @param {Changer} props.change
 * @param {() => void} props.saved
 * @param {unknown} props.children
 * @param {unknown} [props.held] What the form holds outside its fields.
 * @param {(change: any) => unknown} [props.preview] Shown with the dry run.
 */
export function DryRunForm({ change, saved, children, held, preview }) {
  const [shown, setShown] = useState(/** @type {Change | undefined} */ (undefined));
  const edits = useRef(0);
  /** @param {import("../parts/form.js").Answers} answers */
  async function submit(answers) {
    const editsBefore = edits.current;
    const outcome = await change(answers, !shown).catch((error) => {
      setShown(undefined); // what was shown may no longer be the effect
      throw error;
    });
    if (shown) {
      closeDialog();
      saved();
      tell("Saved. It holds from everyone's next request.");
    } else if (edits.current === editsBefore) setShown(outcome);
  }
  function onInput() {
    edits.current += 1;
    setShown(undefined);
  }
  useLayoutEffect(onInput, [held]);
  return html`<${Form} verb=${shown ? "Save" : "Show the effect"} submit=${submit}
    others=${html`<${Button} action=${closeDialog}>Cancel<//>`}>
    <div class="stack" onInput=${onInput}>${children}</div>
    <div role="status">${shown && html`<${DryRun} change=${shown}>${preview?.(shown)}<//>`}</div>
  <//>`;
}

/** @param {{change: Change, children: unknown}} props */
function DryRun({ change, children }) {
  const section = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => section.current?.closest("form")?.scrollIntoView({ block: "end" }), []);
  const columns = LEVELS.map((level) => [
    capitalised(level),
    (/** @type {Api.Impact} */ { afterSeconds, gainedSeconds, lostSeconds }) =>
      html`${seconds(afterSeconds?.[level])}${" "}
      ${changes(gainedSeconds?.[level], lostSeconds?.[level])}`,
  ]);
  const videos = change.impacts.flatMap((impact) =>
    impact.videos.map((video) => ({ ...video, who: who(impact) })),
  );
  return html`<section class="dry-run stack" ref=${section} aria-label="Dry run">
    <h3>Dry run: nothing is saved yet</h3>
    ${summary(change)}${children}
    ${
      change.impacts.length
        ? table("Time afterwards", change.impacts, {
            "Time of": who,
            ...Object.fromEntries(columns),
          })
        : html`<p class="muted">Nobody gains or loses anything.</p>`
    }
    ${
      videos.length > 0 &&
      table("The videos that change most", videos, {
        For: (video) => video.who,
        Video: (video) => video.video,
        Change: (video) => changes(video.gainedSeconds, video.lostSeconds),
      })
    }
  </section>`;
}

/** @param {Change} change */
function summary(change) {
  if ("liftedRules" in change) return liftedRules(change);
  return "addedRules" in change ? ruleChanges(change) : conceptChanges(change);
}

/** @param {Api.MoveEffect} effect */
function liftedRules({ liftedRules }) {
  return (
    liftedRules.length > 0 &&
    html`<p class="caution">Saving lifts ${counted(liftedRules.length, "deny rule")} from what moves:</p>
      ${liftedRules.map((rule) => html`<${RuleSentence} rule=${rule} />`)}`
  );
}

/** @param {Api.Impact} impact */
function who({ user, roles }) {
  return user || roles.join(" + ");
}

function seconds(amount = 0) {
  const [size, unit] = amount >= 7200 ? [3600, "h"] : amount >= 120 ? [60, "min"] : [1, "s"];
  return `${(amount / size).toLocaleString(undefined, { maximumFractionDigits: 2 })} ${unit}`;
}

function changes(gained = 0, lost = 0) {
  return html`${gained > 0 && html`<span class="badge good">+${seconds(gained)}</span>`}
    ${lost > 0 && html`<span class="badge bad">−${seconds(lost)}</span>`}`;
}

/** @param {Api.PolicyChange} change */
function ruleChanges({ removedRoles, addedRoles, removedRules, addedRules, takesEffect }) {
  /** @param {Api.Role} role */
  const named = (role) => html`<p>The role <strong>${role.name}</strong></p>`;
  return html`
    ${removedRoles.map((role) => html`<del>${named(role)}</del>`)}${addedRoles.map(named)}
    ${removedRules.map((rule) => html`<del><${RuleSentence} rule=${rule} /></del>`)}
    ${addedRules.map((rule) => html`<${RuleSentence} rule=${rule} />`)}
    ${takesEffect && html`<p>From ${inUtc(takesEffect)} on:</p>`}`;
}

/** @param {Api.ApplyHierarchyResponse} change */
function conceptChanges({ added, removed, refiledShots }) {
  /** @type {(verb: string, look: string, paths: string[]) => unknown} */
  const line = (verb, look, paths) =>
    paths.length > 0 &&
    html`<p><span class="badge ${look}">${verb}</span> ${paths.map(conceptTrail).join(", ")}</p>`;
  return html`${line("Removed", "bad", removed)}${line("Added", "good", added)}
    <p>${counted(refiledShots, "shot")} will be filed under another concept.</p>`;
}
