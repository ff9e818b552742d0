import { html, useState } from "../../vendor/preact.js";
import { download } from "../api.js";
import { ask } from "../parts/dialog.js";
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
  ask({
    title: "Export the basket",
    verb: "Save",
    content: html`<${Formats} listed=${open.length} filmed=${exportable.length} />`,
    submit(answers) {
      const format = answers.text("format");
      const fields = (format in FOOTAGE ? exportable : open).flatMap(Object.entries);
      const body = new URLSearchParams([["topic", answers.given("topic") ?? "1"], ...fields]);
      return download(`/media/basket.${format}`, `basket.${format}`, { method: "POST", body });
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
      ${format in FOOTAGE && " Footage is encoded first, which takes a while. Keep this tab open."}
    </small>`;
}
