// A row of fields that narrow a list. What they hold lives in the page's address.
import { html } from "../../vendor/preact.js";
import { Field, Form } from "../parts/form.js";
import { go, relink, route } from "../route.js";

export const PERIOD = { since: "Since, in UTC", until: "Before, in UTC" };

/** @param {{labels: Record<string, string>}} props By the name of each parameter. */
export function Filters({ labels }) {
  const { params } = route.use();
  /** @param {import("../parts/form.js").Answers} answers */
  const filter = (answers) =>
    go(relink(Object.fromEntries(Object.keys(labels).map((name) => [name, answers.given(name)]))));
  return html`<div class="filters" key=${String(params)}>
    <${Form} verb="Filter" look="" submit=${filter}>
      ${Object.entries(labels).map(
        ([name, label]) => html`<${Field} label=${label} name=${name} value=${params.get(name)}
        type=${name in PERIOD ? "date" : "text"} />`,
      )}
    <//>
  </div>`;
}

/**
 * As the fields of a request.
 * @param {URLSearchParams} params
 * @param {string[]} names
 */
export function filtersIn(params, names) {
  const given = [...params].filter(([name, value]) => value && names.includes(name));
  return Object.fromEntries(
    given.map(([name, value]) => [name, name in PERIOD ? `${value}T00:00:00Z` : value]),
  );
}
