// Where a clip begins and ends, in a form.
import { html, useState } from "../../vendor/preact.js";
import { Field, Select } from "../parts/form.js";
import { clock } from "../wording.js";

const TIME = { pattern: "([0-9]+:){0,2}[0-9]+([.][0-9]+)?", title: "Such as 90, 1:30 or 1:30.5" };

/**
 * To the microsecond, so that a shot's edge stays between the same two frames.
 * @param {number} seconds
 */
function exactClock(seconds) {
  const [whole, fraction] = seconds.toFixed(6).split(".");
  return clock(Number(whole)) + `.${fraction}`.replace(/[.]?0+$/, "");
}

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
      <${Field} label="From" name="start" value=${exactClock(start)} required ...${TIME} />
      <${Field} label="To" name="end" value=${exactClock(end)} required ...${TIME} />
    </div>`;
}

/** @param {import("../parts/form.js").Answers} answers */
export function rangeOf(answers) {
  const [start, end] = ["start", "end"].map((name) =>
    answers
      .text(name)
      .split(":")
      .reduce((seconds, part) => 60 * seconds + Number(part), 0),
  );
  return { start, end };
}
