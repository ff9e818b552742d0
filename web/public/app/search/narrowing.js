// The filters that are typed into a form.
import { html } from "../../vendor/preact.js";
import { ask } from "../parts/dialog.js";
import { Field, TimeField } from "../parts/form.js";
import { go, relink } from "../route.js";
import { DETAILS, SEQUEL } from "./request.js";

const LENGTHS = ["min", "max", "within"];

/**
 * @param {string[]} names
 * @returns {(answers: import("../parts/form.js").Answers) => void}
 */
function setting(names) {
  return (answers) => {
    const read = (/** @type {string} */ name) =>
      LENGTHS.includes(name) ? answers.seconds(name) : answers.given(name);
    go(relink(Object.fromEntries(names.map((name) => [name, read(name)]))));
  };
}

/** @param {URLSearchParams} params */
export function askForDetails(params) {
  /** @type {(label: string, name: string, options?: object) => unknown} */
  const field = (label, name, options) =>
    html`<${Field} label=${label} name=${name} value=${params.get(name)} ...${options} />`;
  ask({
    title: "More filters",
    verb: "Filter",
    content: html`<div class="pairs">
      ${field("Collection", "collection")} ${field("Channel", "channel")}
      ${field("Aired from, in UTC", "from", { type: "date" })} ${field("Aired until, in UTC", "until", { type: "date" })}
      <${TimeField} label="Shortest shot" name="min" value=${Number(params.get("min")) || undefined} />
      <${TimeField} label="Longest shot" name="max" value=${Number(params.get("max")) || undefined} />
    </div>`,
    submit: setting(DETAILS),
  });
}

/** @param {URLSearchParams} params */
export function askForSequel(params) {
  ask({
    title: "Only shots that are followed by another",
    verb: "Filter",
    content: html`
      <${Field} label="Followed by" name="then" value=${params.get("then")} required maxlength="1000"
        hint="Describe the later shot as you would in the search box." />
      <${TimeField} label="Within" name="within" value=${Number(params.get("within") ?? 30)} required
        hint="Of the same video. With 0, it is the very next shot." />`,
    submit: setting(SEQUEL),
  });
}
