import { html } from "../../vendor/preact.js";

/**
 * @template T
 * @param {string} label
 * @param {T[]} rows
 * @param {Record<string, (row: T) => unknown>} columns By heading. "Actions" is not shown.
 * @param {(row: T) => unknown} [key]
 */
export function table(label, rows, columns, key) {
  const entries = Object.entries(columns);
  const look = (/** @type {string} */ name) => (name === "Actions" ? "actions" : undefined);
  return html`<div class="table" role="group" aria-label=${label} tabindex="0"><table>
    <thead><tr>
      ${entries.map(([name]) => html`<th scope="col" class=${look(name)}><span>${name}</span></th>`)}
    </tr></thead>
    <tbody>${rows.map(
      (row) => html`<tr key=${key?.(row)}>
      ${entries.map(([name, cell]) => html`<td class=${look(name)} data-label=${name}>${cell(row)}</td>`)}
    </tr>`,
    )}</tbody>
  </table></div>`;
}
