// The filters that are typed into a form.
import { html } from "../../vendor/preact.js";
import { ask } from "../parts/dialog.js";
import { Field } from "../parts/form.js";
import { go, relink } from "../route.js";
import { DETAILS, SEQUEL } from "./request.js";

const SECONDS = { type: "number", min: 0, step: "any" };

/**
 * @param {string[]} names
 * @returns {(answers: import("../parts/form.js").Answers) => void}
 */
function setting(names) {
  return (answers) =>
    go(relink(Object.fromEntries(names.map((name) => [name, answers.given(name)]))));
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
      ${field("Aired from", "from", { type: "date" })} ${field("Aired until", "until", { type: "date" })}
      ${field("Shortest shot, in seconds", "min", SECONDS)}
      ${field("Longest shot, in seconds", "max", SECONDS)}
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
      <${Field} label="Within, in seconds" name="within" value=${params.get("within") ?? "30"} required
        hint="Of the same video. With 0, it is the very next shot." ...${SECONDS} />`,
    submit: setting(SEQUEL),
  });
}
