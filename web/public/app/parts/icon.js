import { icons } from "../../vendor/icons.js";
import { html } from "../../vendor/preact.js";

/** @typedef {keyof typeof icons} IconName */

/** @param {{name: IconName}} props */
export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    ${icons[name].map(([tag, attributes]) => html`<${tag} ...${attributes} />`)}
  </svg>`;
}
