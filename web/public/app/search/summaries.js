import { html } from "../../vendor/preact.js";
import { call, changes } from "../api.js";
import { useLoad } from "../loading.js";
import { Picture } from "../parts/picture.js";
import { relink } from "../route.js";
import { conceptName } from "../wording.js";

/** @param {{concept: string, shots: number}} node What fits nowhere comes last. */
export function prominence({ concept, shots }) {
  return concept === "unsorted" ? 0 : shots;
}

/**
 * The concepts directly below one, each summed up by its representative shots.
 * @param {{concept: string}} props
 */
export function Summaries({ concept }) {
  const { value, busy } = useLoad(
    (signal) => call("Library.Browse", { concept, representatives: 3 }, signal),
    [concept, changes.use()],
  );
  if (!value?.children.length) return busy && html`<div hidden aria-busy="true" />`;
  return html`
    <ul class="summaries" aria-label="Concepts" aria-busy=${busy}>
      ${value.children
        .toSorted((a, b) => prominence(b) - prominence(a))
        .map(
          (node) => html`<li key=${node.concept}>
        <a href=${relink({ concept: node.concept })}>
          <span class="mosaic">${node.representatives.map((shot) => html`<${Picture} shot=${shot} />`)}</span>
          <strong class="line">${conceptName(node.concept)}</strong>${" "}
          <small>${node.shots.toLocaleString()}<span class="unseen"> in all</span></small>
        </a>
      </li>`,
        )}
    </ul>
    <h2>Shots</h2>`;
}
