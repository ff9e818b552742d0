// What an administrator or a manager can say and ask about one shot.
import { html, useState } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { ask, openDialog } from "../parts/dialog.js";
import { Field, Select } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { RangeFields, rangeOf } from "../parts/range_fields.js";
import { loaded } from "../parts/states.js";
import { actsAsAdmin } from "../session.js";
import { capitalised, conceptTrail, EVENTS, exactClock } from "../wording.js";
import { ADMIN } from "./access.js";
import { ALLOWED, RuleSentence } from "./rule_sentence.js";

/**
 * @param {Api.Video} video
 * @param {Record<string, Api.Span>} parts The ranges to offer.
 * @param {string} concept The first choice.
 * @param {() => void} reload
 */
export async function askForPin({ videoId }, parts, concept, reload) {
  const { concepts } = await call("Curation.GetHierarchy", {});
  const labels = [
    ...concepts.map(({ path, isTag }) => [path, (isTag ? "Tag: " : "") + conceptTrail(path)]),
    ...Object.entries(EVENTS).map(([event, name]) => [event, `Event: ${name}`]),
  ];
  ask({
    title: "Pin a label",
    verb: "Pin",
    content: html`<${RangeFields} parts=${parts} />
      <${Select} label="Label" name="label" options=${labels} value=${concept} />
      <${Select} label="In this range it is" name="absent" disabled=${!actsAsAdmin()} options=${[["", "Present"], ["1", "Absent"]]} />
      <small>A pin beats the detector, and outlasts mining the video again.</small>`,
    async submit(answers) {
      const [label, absent] = [answers.text("label"), !!answers.given("absent")];
      const kind = Object.hasOwn(EVENTS, label) ? "event" : "concept";
      const pin = { video: videoId, ...rangeOf(answers), [kind]: label, absent };
      await call("Curation.AddPin", { pin });
      tell(`Pinned: ${conceptTrail(label)} is ${absent ? "absent" : "present"}.`);
      reload();
    },
  });
}

/** @param {{shotId: string}} shot */
export async function explainShot({ shotId }) {
  if (!actsAsAdmin()) return askWhom(shotId);
  const { users } = await call("Admin.ListUsers", {});
  const names = users.filter(({ roles }) => !roles.includes(ADMIN)).map(({ name }) => name);
  if (!names.length) return tell("Every user is an administrator, and sees everything.");
  openDialog("Who may see this shot", html`<${Explanation} shotId=${shotId} names=${names} />`);
}

/**
 * A manager is given no list of users.
 * @param {string} shotId
 */
function askWhom(shotId) {
  ask({
    title: "Who may see this shot",
    verb: "Explain",
    content: html`<${Field} label="User" name="user" required />`,
    submit(answers) {
      const names = [answers.text("user").trim()];
      openDialog(
        `What ${names[0]} may see`,
        html`<${Explanation} shotId=${shotId} names=${names} />`,
      );
    },
  });
}

/** @param {Api.Match} match */
function doubt({ doubted }) {
  const labels = doubted.map(conceptTrail).join(" or ");
  return labels && `It may show ${labels}, and a pin would settle that.`;
}

/** @param {{shotId: string, names: string[]}} props */
function Explanation({ shotId, names }) {
  const [user, setUser] = useState(names[0]);
  const explained = useLoad((signal) => call("Admin.Explain", { user, shotId }, signal), [user]);
  return html`
    <${Select} label="User" options=${names.map((name) => [name, name])} value=${user} choose=${setUser} />
    ${loaded(explained, ({ stretches }) =>
      stretches.map(
        ({ start, end, level, reason, decidedBy, matches }) => html`
      <p role="status">
        <strong>${user} may ${ALLOWED[level] ?? "not see"}${" "}
          ${stretches.length > 1 ? `${exactClock(start)} to ${exactClock(end)}` : "this shot"}.</strong>${" "}
        ${decidedBy ? doubt(decidedBy) : capitalised(reason)}
      </p>
      ${matches.map(({ rule }) => html`<${RuleSentence} rule=${rule} />`)}`,
      ),
    )}`;
}
