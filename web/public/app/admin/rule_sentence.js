import { html } from "../../vendor/preact.js";
import { link } from "../route.js";
import { clock, conceptName, conceptTrail, dateAndTime, EVENTS } from "../wording.js";

/** @type {Record<string, string>} */
export const ALLOWED = {
  find: "find",
  preview: "find and preview",
  play: "find, preview and play",
  export: "find, preview, play and export",
};
/** @type {Record<string, string>} */
export const DENIED = {
  find: "see anything of",
  preview: "preview, play or export",
  play: "play or export",
  export: "export",
};

/** @param {string[]} names */
function listed(names) {
  return new Intl.ListFormat("en").format(names);
}

/**
 * @param {Api.Target} target
 * @param {string} videoName
 */
function subject({ all, concept, tag, event, video, start, end }, videoName) {
  if (all) return html`<strong>the whole library</strong>`;
  const shots = [
    concept ? conceptTrail(concept) : "shots",
    tag && `tagged ${conceptName(tag)}`,
    event && `of the event ${EVENTS[event]}`,
  ];
  const span = [start && ` from ${clock(start)}`, end && ` to ${clock(end)}`];
  return html`<strong>${shots.filter(Boolean).join(" ")}</strong>${
    video &&
    html`${" in "}
    <a href=${link(`videos/${video}`)}>${videoName || "a deleted video"}</a>${span.filter(Boolean)}`
  }`;
}

/**
 * A rule in plain words.
 * @param {{rule: Api.Rule}} props
 */
export function RuleSentence({ rule }) {
  const { allow, deny, level = "", exceptions, unlessRoles, validFrom, validUntil } = rule;
  const conditions = [
    exceptions.length && `except ${listed(exceptions.map(conceptTrail))}`,
    unlessRoles.length && `unless they hold the role ${unlessRoles.join(" or ")}`,
    validFrom && `from ${dateAndTime(validFrom)}`,
    validUntil && `until ${dateAndTime(validUntil)}`,
  ];
  return html`<p class="rule">
    <span class="badge ${allow ? "good" : "bad"}">${allow ? "Allow" : "Deny"}</span>
    <span>
      <strong>${listed([...rule.roles, ...rule.users])}</strong>
      ${allow ? ` may ${ALLOWED[level]} ` : ` may not ${DENIED[level]} `}
      ${subject(/** @type {Api.Target} */ (allow ?? deny), rule.videoName)}
      ${conditions.filter(Boolean).map((condition) => `, ${condition}`)}.
      ${rule.caveat && html` <em>But ${rule.caveat}.</em>`}
    </span>
  </p>`;
}
