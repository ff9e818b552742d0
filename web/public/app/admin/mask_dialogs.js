import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { ask, openDialog } from "../parts/dialog.js";
import { Field, Select } from "../parts/form.js";
import { RangeFields, rangeOf } from "../parts/range_fields.js";
import { loaded } from "../parts/states.js";
import { capitalised } from "../wording.js";
import { useAccess } from "./access.js";
import { RuleForm } from "./rule_form.js";

const EDGES = /** @type {const} */ (["left", "top", "right", "bottom"]);

/**
 * @param {Api.Video} video
 * @param {Api.TimedBox} box What the form begins with.
 * @param {string} kind
 * @param {() => void} saved
 */
export function askForBox({ videoId }, box, kind, saved) {
  const kinds = [
    ["faces", "Those with a mask on faces"],
    ["text", "Those with a mask on text"],
  ];
  ask({
    title: "Cover a box",
    verb: "Cover",
    content: html`<${Select} label="For" name="kind" value=${kind} options=${kinds} />
      <${RangeFields} parts=${{ box }} />
      <div class="pairs">
        ${EDGES.map(
          (edge) => html`<${Field} label=${capitalised(edge)} name=${edge} type="number" min="0"
          step="any" required value=${Number(box[edge].toFixed(3))} />`,
        )}
      </div>
      <small>The edges are shares of the picture, from 0 to 1.</small>`,
    async submit(answers) {
      const edges = EDGES.map((edge) => [edge, Number(answers.text(edge))]);
      await call("Masks.DrawBox", {
        video: videoId,
        kind: answers.text("kind"),
        box: { ...Object.fromEntries(edges), ...rangeOf(answers) },
      });
      saved();
    },
  });
}

/**
 * @param {string} title
 * @param {import("./rule_form.js").Draft} rule
 */
export function askForMask(title, rule) {
  openDialog(title, html`<${MaskForm} rule=${rule} />`);
}

/** @param {{rule: import("./rule_form.js").Draft}} props */
function MaskForm({ rule }) {
  const access = useAccess();
  const hierarchy = useLoad((signal) => call("Curation.GetHierarchy", {}, signal), []);
  return loaded(hierarchy, ({ concepts }) =>
    loaded(
      access,
      (value) => html`<${RuleForm} access=${value} concepts=${concepts} rule=${rule} />`,
    ),
  );
}
