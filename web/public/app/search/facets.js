import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { ConceptTree, Leaf } from "../parts/concept_tree.js";
import { ask } from "../parts/dialog.js";
import { Field } from "../parts/form.js";
import { EventName } from "../parts/shot.js";
import { Side } from "../parts/side.js";
import { go, relink } from "../route.js";
import { conceptName } from "../wording.js";
import { DETAILS, searchRequest } from "./request.js";
import { prominence } from "./summaries.js";

/** @param {Record<string, number>} counts */
function largestFirst(counts) {
  const weight = (/** @type {string} */ name) => prominence({ concept: name, shots: counts[name] });
  return Object.keys(counts).sort((a, b) => weight(b) - weight(a) || a.localeCompare(b));
}

/**
 * Counts without the chosen concept, so that its neighbours stay in the tree.
 * @param {URLSearchParams} params
 */
function useCountsAcrossConcepts(params) {
  const wider = new URLSearchParams(params);
  wider.delete("concept");
  return useLoad(
    async (signal) => {
      if (!params.has("concept")) return undefined;
      const request = { ...(await searchRequest(wider)), k: 1, counts: true };
      return (await call("Library.Search", request, signal)).counts;
    },
    [String(wider), params.has("concept")],
  ).value;
}

/** @param {{params: URLSearchParams, counts?: Api.SearchCounts}} props */
export function Facets({ params, counts }) {
  const across = useCountsAcrossConcepts(params) ?? counts;
  const concepts = across?.concepts ?? {};
  /** @type {(title: string, name: string, found: Record<string, number> | undefined, show: (value: string) => unknown) => unknown} */
  const facet = (title, name, found = {}, show) =>
    Object.keys(found).length > 0 &&
    html`<h2>${title}</h2><ul class="tree">
      ${largestFirst(found).map((value) => {
        const current = params.get(name) === value;
        return html`<li key=${value}><${Leaf} href=${relink({ [name]: current ? "" : value })}
          current=${current} note=${found[value].toLocaleString()}>${show(value)}<//></li>`;
      })}
    </ul>`;
  return html`<${Side} label="Concepts and filters">
    <h2>Concepts</h2>
    <${Leaf} href=${relink({ concept: "" })} current=${!params.has("concept")}
      note=${across?.shots.toLocaleString()}>All concepts<//>
    <${ConceptTree} paths=${largestFirst(concepts)} selected=${params.get("concept") ?? ""}
      href=${(/** @type {string} */ concept) => relink({ concept })}
      note=${(/** @type {string} */ concept) => concepts[concept].toLocaleString()} />
    ${facet("Events", "event", counts?.events, (event) => html`<${EventName} event=${event} />`)}
    ${facet("Tags", "tag", counts?.tags, conceptName)}
    <${Button} action=${() => askForDetails(params)}>More filters<//>
  <//>`;
}

/** @param {URLSearchParams} params */
function askForDetails(params) {
  /** @type {(label: string, name: string, options?: object) => unknown} */
  const field = (label, name, options) =>
    html`<${Field} label=${label} name=${name} value=${params.get(name)} ...${options} />`;
  const seconds = { type: "number", min: 0, step: "any" };
  ask({
    title: "More filters",
    verb: "Filter",
    content: html`<div class="pairs">
      ${field("Collection", "collection")} ${field("Channel", "channel")}
      ${field("Aired from", "from", { type: "date" })} ${field("Aired until", "until", { type: "date" })}
      ${field("Shortest shot, in seconds", "min", seconds)}
      ${field("Longest shot, in seconds", "max", seconds)}
    </div>`,
    submit: (answers) =>
      go(relink(Object.fromEntries(DETAILS.map((name) => [name, answers.given(name)])))),
  });
}
