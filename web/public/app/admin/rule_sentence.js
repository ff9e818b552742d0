import { html } from "../../vendor/preact.js";
import { collectionTrail } from "../parts/collections.js";
import { link } from "../route.js";
import { capitalised, conceptName, conceptTrail, EVENTS, exactClock, inUtc } from "../wording.js";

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

/** @type {Record<string, string>} */
export const EFFECTS = { allow: "good", deny: "bad", mask: "bad", manage: "busy" }; // badges' looks

/** @param {import("../api.js").Some<Api.Rule>} rule */
export function effectOf(rule) {
  return rule.deny ? "deny" : rule.mask ? "mask" : rule.manage ? "manage" : "allow";
}

/** @param {string[]} names */
function listed(names) {
  return new Intl.ListFormat("en").format(names);
}

/** @param {number[]} region */
function regionName(region) {
  return region.length ? [`the region [${region.join(", ")}]`] : [];
}

/**
 * @param {Api.Target} target
 * @param {string} videoName
 */
function subject({ all, concept, tag, event, collection, video, start, end }, videoName) {
  if (all) return html`<strong>the whole library</strong>`;
  const shots = [
    concept ? conceptTrail(concept) : "shots",
    tag && `tagged ${conceptName(tag)}`,
    event && `of the event ${EVENTS[event]}`,
  ];
  const span = [
    (start || end) && ` from ${exactClock(start ?? 0)}`,
    end && ` to ${exactClock(end)}`,
  ];
  return html`<strong>${shots.filter(Boolean).join(" ")}</strong>${
    collection &&
    html`${" in "}
    <a href=${link("videos", { collection })}>${collectionTrail(collection)}</a>${video && ","}`
  }${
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
  const effect = effectOf(rule);
  const { level = "", exceptions, unlessRoles, validFrom, validUntil } = rule;
  const conditions = [
    exceptions.length && `except ${listed(exceptions.map(conceptTrail))}`,
    unlessRoles.length && `unless they hold the role ${unlessRoles.join(" or ")}`,
    validFrom && `from ${inUtc(validFrom)}`,
    validUntil && `until ${inUtc(validUntil)}`,
  ];
  const verb = {
    allow: `may ${ALLOWED[level]}`,
    deny: `may not ${DENIED[level]}`,
    manage: "may manage",
    mask: `get a mask on ${listed([...rule.what, ...regionName(rule.region)])} in`,
  };
  return html`<p class="rule">
    <span class="badge ${EFFECTS[effect]}">${capitalised(effect)}</span>
    <span>
      <strong>${listed([...rule.roles, ...rule.users])}</strong>
      ${` ${verb[effect]} `}
      ${subject(/** @type {Api.Target} */ (rule[effect]), rule.videoName)}
      ${conditions.filter(Boolean).map((condition) => `, ${condition}`)}.
      ${rule.manager && html` <small>By ${rule.manager}.</small>`}
      ${rule.caveat && html` <em>But ${rule.caveat}.</em>`}
    </span>
  </p>`;
}
