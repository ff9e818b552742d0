import { html, useEffect, useRef, useState } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { closeDialog } from "../parts/dialog.js";
import { Form } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { capitalised } from "../wording.js";
import { RuleSentence } from "./rule_sentence.js";

const LEVELS = /** @type {const} */ (["find", "preview", "play", "export"]);

/**
 * A form that changes the policy. It saves only what it has just shown the dry run of.
 * @param {object} props
 * @param {(answers: import("../parts/form.js").Answers, dryRun: boolean) => Promise<Api.PolicyChange>} props.change
 * @param {() => void} props.saved
 * @param {unknown} props.children
 */
export function DryRunForm({ change, saved, children }) {
  const [shown, setShown] = useState(/** @type {Api.PolicyChange | undefined} */ (undefined));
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

/** @param {{change: Api.PolicyChange}} props */
function DryRun({ change }) {
  const section = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => section.current?.closest("form")?.scrollIntoView({ block: "end" }), []);
  const columns = LEVELS.map((level) => [
    capitalised(level),
    (/** @type {Api.Impact} */ { after, gained, lost }) => html`${after?.[level] ?? 0}${" "}
      ${!!gained?.[level] && html`<span class="badge good">+${gained[level]}</span>`}
      ${!!lost?.[level] && html`<span class="badge bad">−${lost[level]}</span>`}`,
  ]);
  return html`<section class="dry-run stack" ref=${section} aria-label="Dry run">
    <h3>Dry run: nothing is saved yet</h3>
    ${change.removedRules.map((rule) => html`<del><${RuleSentence} rule=${rule} /></del>`)}
    ${change.addedRules.map((rule) => html`<${RuleSentence} rule=${rule} />`)}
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
