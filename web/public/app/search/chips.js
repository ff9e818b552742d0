import { html } from "../../vendor/preact.js";
import { Icon } from "../parts/icon.js";
import { Frame, thumbnail } from "../parts/picture.js";
import { relink } from "../route.js";
import { conceptName, conceptTrail, EVENTS, titleOf } from "../wording.js";
import { cleared, EXAMPLES, QUERY, SEQUEL } from "./request.js";

/** @type {Record<string, (value: string, params: URLSearchParams, hit?: Api.Shot) => unknown>} */
const CHIPS = {
  like: (shotId) => html`<${Frame} src=${thumbnail({ shotId, level: "" })} />This shot`,
  picture: (data) => html`<${Frame} src="data:image/jpeg;base64,${data}" />Your picture`,
  still: (name) => name,
  clip: (name) => name,
  loose: () => "With the nearest pictures",
  right: (_, params) => `${params.getAll("right").length} marked right`,
  wrong: (_, params) => `${params.getAll("wrong").length} marked wrong`,
  concept: conceptTrail,
  tag: (tag) => `Tag: ${conceptName(tag)}`,
  event: (event) => EVENTS[event] ?? event,
  video: (videoId, _, hit) => (hit?.videoId === videoId ? `In ${titleOf(hit)}` : "In one video"),
  collection: (name) => `Collection: ${name}`,
  channel: (name) => `Channel: ${name}`,
  from: (date) => `Aired from ${date}, UTC`,
  until: (date) => `Aired until ${date}, UTC`,
  min: (seconds) => `At least ${seconds} s`,
  max: (seconds) => `At most ${seconds} s`,
  within: (seconds, params) => `Followed by “${params.get("then")}” within ${seconds} s`,
};

/** @param {string} name */
function takenWith(name) {
  if (EXAMPLES.includes(name)) return QUERY;
  return SEQUEL.includes(name) ? SEQUEL : [name];
}

/**
 * What narrows the search. A click takes it away.
 * @param {{params: URLSearchParams, hit?: Api.Shot}} props
 */
export function Chips({ params, hit }) {
  const names = Object.keys(CHIPS).filter((name) => params.has(name));
  return (
    names.length > 0 &&
    html`<ul class="row" aria-label="In this search">
    ${names.map(
      (name) => html`<li key=${name}>
      <a class="chip" href=${relink(cleared(takenWith(name)))}>
        <span class="unseen">Remove: </span>
        ${CHIPS[name](params.get(name) ?? "", params, hit)}
        <${Icon} name="X" />
      </a>
    </li>`,
    )}
  </ul>`
  );
}
