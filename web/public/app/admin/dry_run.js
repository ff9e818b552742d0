import { html, useEffect, useRef, useState } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { closeDialog } from "../parts/dialog.js";
import { Form } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { capitalised, conceptTrail, counted, dateAndTime } from "../wording.js";
import { RuleSentence } from "./rule_sentence.js";

const LEVELS = /** @type {const} */ (["find", "preview", "play", "export"]);

/** @typedef {Api.PolicyChange | Api.ApplyHierarchyResponse} Change */

/**
 * A form that changes who sees what. It saves only what it has just shown the dry run of.
 * @param {object} props
 * @param {(answers: import("../parts/form.js").Answers, dryRun: boolean) => Promise<Change>} props.change
 * @param {() => void} props.saved
 * @param {unknown} props.children
 */
export function DryRunForm({ change, saved, children }) {
  const [shown, setShown] = useState(/** @type {Change | undefined} */ (undefined));
  const edits = useRef(0);
  /** @param {import("../parts/form.js").Answers} answers */
  async function submit(answers) {
    const editsBefore = edits.current;
    const outcome = await change(answers, !shown);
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
  return html`<${Form} verb=${shown ? "Save" : "Show the effect"} submit=${submit}
    others=${html`<${Button} action=${closeDialog}>Cancel<//>`}>
    <div class="stack" onInput=${onInput}>${children}</div>
    <div role="status">${shown && html`<${DryRun} change=${shown} />`}</div>
  <//>`;
}

/** @param {{change: Change}} props */
function DryRun({ change }) {
  const section = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => section.current?.closest("form")?.scrollIntoView({ block: "end" }), []);
  const columns = LEVELS.map((level) => [
    capitalised(level),
    (
      /** @type {Api.Impact} */ { after, gained, lost },
    ) => html`${(after?.[level] ?? 0).toLocaleString()}${" "}
      ${!!gained?.[level] && html`<span class="badge good">+${gained[level].toLocaleString()}</span>`}
      ${!!lost?.[level] && html`<span class="badge bad">−${lost[level].toLocaleString()}</span>`}`,
  ]);
  return html`<section class="dry-run stack" ref=${section} aria-label="Dry run">
    <h3>Dry run: nothing is saved yet</h3>
    ${"addedRules" in change ? ruleChanges(change) : conceptChanges(change)}
    ${
      change.impacts.length
        ? table("Shots afterwards", change.impacts, {
            "Shots of": ({ user, roles }) => user || roles.join(" + "),
            ...Object.fromEntries(columns),
          })
        : html`<p class="muted">Nobody gains or loses a shot.</p>`
    }
  </section>`;
}

/** @param {Api.PolicyChange} change */
function ruleChanges({ removedRules, addedRules, takesEffect }) {
  return html`
    ${removedRules.map((rule) => html`<del><${RuleSentence} rule=${rule} /></del>`)}
    ${addedRules.map((rule) => html`<${RuleSentence} rule=${rule} />`)}
    ${takesEffect && html`<p>From ${dateAndTime(takesEffect)} on:</p>`}`;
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
