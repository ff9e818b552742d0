import { html, useState } from "../../vendor/preact.js";
import { askToExport } from "../parts/exporting.js";
import { Field, Select } from "../parts/form.js";
import { counted } from "../wording.js";

/** @typedef {import("./picks.js").Picked} Picked */

const FOOTAGE = {
  zip: "A clip of each shot: MP4 files in a ZIP archive",
  mp4: "One video of all: MP4",
  mov: "One video of all: QuickTime",
  webm: "One video of all: WebM",
  mkv: "One video of all: Matroska",
};
const LISTS = {
  csv: "A list for a spreadsheet: CSV",
  otio: "A timeline for an editor: OpenTimelineIO",
  trec: "A TREC run",
};

/**
 * @param {Picked[]} open
 * @param {Picked[]} exportable Those of them whose footage the user may have.
 */
export function askToSave(open, exportable) {
  askToExport({
    title: "Export the basket",
    name: "basket",
    content: html`<${Formats} listed=${open.length} filmed=${exportable.length} />`,
    wanted(answers) {
      const format = answers.text("format");
      const picks = (format in FOOTAGE ? exportable : open).map(({ shot, ...rest }) => ({
        shotId: shot,
        ...rest,
      }));
      return { basket: { picks }, format, topic: answers.given("topic") };
    },
  });
}

/** @param {{listed: number, filmed: number}} props */
function Formats({ listed, filmed }) {
  const options = Object.entries({ ...(filmed && FOOTAGE), ...LISTS });
  const [format, setFormat] = useState(options[0][0]);
  return html`
    <${Select} label="Format" name="format" options=${options} value=${format} choose=${setFormat} />
    ${format === "trec" && html`<${Field} label="Topic" name="topic" value="1" required />`}
    <small>
      ${counted(format in FOOTAGE ? filmed : listed, "shot")}, in the order of the basket.
      ${format in FOOTAGE && " Keep this dialog open until the file is saved."}
    </small>`;
}
