import { html } from "../../vendor/preact.js";
import { CollectionTree, useCollections } from "../parts/collections.js";
import { ConceptTree, Leaf } from "../parts/concept_tree.js";
import { EventName } from "../parts/shot.js";
import { Side } from "../parts/side.js";
import { relink } from "../route.js";
import { conceptName } from "../wording.js";
import { prominence } from "./summaries.js";

/** @param {Record<string, number>} counts */
function largestFirst(counts) {
  const weight = (/** @type {string} */ name) => prominence({ concept: name, shots: counts[name] });
  return Object.keys(counts).sort((a, b) => weight(b) - weight(a) || a.localeCompare(b));
}

/** @param {{params: URLSearchParams, counts?: Api.SearchCounts, across?: Api.SearchCounts, busy: boolean}} props */
export function Facets({ params, counts, across, busy }) {
  const collections = useCollections().value?.filter(({ videos }) => videos);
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
  return html`<${Side} label="Concepts and filters" busy=${busy}>
    <${CollectionTree} collections=${collections} />
    <h2>Concepts</h2>
    <${Leaf} href=${relink({ concept: "" })} current=${!params.has("concept")}
      note=${across?.shots.toLocaleString()}>All concepts<//>
    <${ConceptTree} paths=${largestFirst(concepts)} selected=${params.get("concept") ?? ""}
      href=${(/** @type {string} */ concept) => relink({ concept })}
      note=${(/** @type {string} */ concept) => concepts[concept].toLocaleString()} />
    ${facet("Events", "event", counts?.events, (event) => html`<${EventName} event=${event} />`)}
    ${facet("Tags", "tag", counts?.tags, conceptName)}
  <//>`;
}
