// What the Rules page asks, besides the form of one rule.
import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { ask, openDialog } from "../parts/dialog.js";
import { Field, Select } from "../parts/form.js";
import { go, link } from "../route.js";
import { DryRunForm } from "./dry_run.js";
import { merging } from "./policy_file.js";
import { RuleSentence } from "./rule_sentence.js";

/** @typedef {import("./access.js").Access} Access */

/**
 * @param {Access} access
 * @param {Api.Rule} rule
 */
export function askToRemove({ reload }, rule) {
  /** @type {import("./dry_run.js").Changer} */
  const change = (_, dryRun) => call("Admin.RemoveRule", { ruleId: rule.ruleId, dryRun });
  openDialog(
    "Remove a rule",
    html`<${DryRunForm} change=${change} saved=${reload}>
    <${RuleSentence} rule=${rule} />
  <//>`,
  );
}

/** @param {Api.User[]} users */
export function askToViewAs(users) {
  const options = users.map(({ name, roles }) => [
    name,
    `${name}: ${roles.join(", ") || "no role"}`,
  ]);
  ask({
    title: "See the library as a user does",
    verb: "View",
    content: html`<${Select} label="User" name="user" options=${options} />`,
    submit: (answers) => go(link("", { as: answers.text("user") })),
  });
}

/** @param {Access} access */
export function editFile({ policy, reload }) {
  const apply = merging(policy.text, reload);
  /** @type {import("./dry_run.js").Changer} */
  const change = ({ form }, dryRun) => apply(form.policy, dryRun);
  openDialog(
    "Edit the policy as a file",
    html`<${DryRunForm} change=${change} saved=${reload}>
    <${Field} tag="textarea" label="policy.yaml" name="policy" value=${policy.text} rows="14"
      wrap="off" spellcheck=${false} />
  <//>`,
  );
}

/**
 * @param {Access} access
 * @param {Api.Rule} rule
 */
export function askToLift({ reload }, rule) {
  /** @type {import("./dry_run.js").Changer} */
  const change = (answers, dryRun) => {
    const [start, end] = [answers.timestamp("start"), answers.timestamp("end")];
    return call("Admin.LiftRule", { ruleId: rule.ruleId, start, end, dryRun });
  };
  openDialog(
    `Lift a ${rule.mask ? "mask" : "deny"} for a while`,
    html`<${DryRunForm} change=${change} saved=${reload}>
    <${RuleSentence} rule=${rule} />
    <div class="pairs">
      <${Field} label="From, in UTC" name="start" type="datetime-local" hint="Empty means now." />
      <${Field} label="Until, in UTC" name="end" type="datetime-local" required />
    </div>
  <//>`,
  );
}
