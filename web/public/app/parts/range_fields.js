// Where a range of a video begins and ends, in a form.
import { html, useState } from "../../vendor/preact.js";
import { Select, TimeField } from "./form.js";

/** @param {{parts: Record<string, {start: number, end: number}>}} props Ranges to start from. */
export function RangeFields({ parts }) {
  const names = Object.keys(parts);
  const [name, choose] = useState(names[0]);
  const { start, end } = parts[name];
  return html`
    ${
      names.length > 1 &&
      html`<${Select} label="Part" value=${name} choose=${choose}
      options=${names.map((one) => [one, one])} />`
    }
    <div class="pairs" key=${name}>
      <${TimeField} label="From" name="start" value=${start} required />
      <${TimeField} label="To" name="end" value=${end} required />
    </div>`;
}

/** @param {import("./form.js").Answers} answers */
export function rangeOf(answers) {
  const [start, end] = ["start", "end"].map((name) => answers.seconds(name) ?? 0);
  if (end <= start) throw new Error("“To” must come after “From”.");
  return { start, end };
}
