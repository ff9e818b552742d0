import { html, useState } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { isWithin, parentOf } from "../parts/concept_tree.js";
import { FileButton } from "../parts/dropping.js";
import { Field, Select } from "../parts/form.js";
import { Frame, Picture } from "../parts/picture.js";
import { shrunk } from "../parts/shrinking.js";
import { conceptTrail, counted, shotName } from "../wording.js";
import { DryRunForm } from "./dry_run.js";
import { saveConcept, UNSORTED } from "./hierarchy_edits.js";
import { Refiling } from "./refiling.js";

const AS_A_TAG = "/";

/**
 * @param {object} props
 * @param {Api.GetHierarchyResponse} props.hierarchy
 * @param {Api.GetHierarchyResponseConcept} [props.concept] The one to edit.
 * @param {string} [props.parent] The first choice for a new one.
 * @param {() => void} props.saved
 */
export function ConceptForm({ hierarchy, concept, parent = "", saved }) {
  const old = concept?.path ?? "";
  const [pictures, setPictures] = useState(
    concept?.examples.map((name) => hierarchy.file?.examples[name] ?? "") ?? [],
  );
  const parents = hierarchy.concepts
    .filter(({ path, isTag }) => !isTag && path !== UNSORTED && !isWithin(path, old))
    .map(({ path }) => [path, `Under ${conceptTrail(path)}`]);
  const places = [
    ...(concept?.isTag ? [] : [["", "At the top"], ...parents]),
    ...(concept?.isTag === false ? [] : [[AS_A_TAG, "A tag, which any shot may carry"]]),
  ];
  /** @type {import("./dry_run.js").Changer} */
  const change = (answers, dryRun) => {
    const name = answers.text("name").trim().toLowerCase().replace(/\s+/g, "_");
    const [place, descriptions] = [answers.text("place"), answers.lines("descriptions")];
    const isTag = place === AS_A_TAG;
    const path = place && !isTag ? `${place}/${name}` : name;
    return saveConcept(old, { path, isTag, descriptions, examples: pictures }, dryRun);
  };
  return html`<${DryRunForm} change=${change} saved=${saved} held=${pictures} preview=${preview}>
    <div class="pairs">
      <${Field} label="Name" name="name" value=${old.split("/").at(-1)} required maxlength="64"
        pattern="[^\\/]+" title="Without a slash" hint=${concept && "Its rules and pins follow a new name or place."} />
      <${Select} label="Place" name="place" options=${places}
        value=${concept?.isTag ? AS_A_TAG : concept ? parentOf(old) : parent} />
    </div>
    <${Field} tag="textarea" class="prose" label="Descriptions" name="descriptions" rows="3"
      value=${concept?.descriptions.join("\n")}
      hint="In English, one on each line. Each is a caption that would fit a frame, such as “a glacier in the mountains”." />
    <${Examples} pictures=${pictures} setPictures=${setPictures} />
    <${Refiling} dryRun /><${Refiling} />
  <//>`;
}

/** @param {{pictures: string[], setPictures: (change: (old: string[]) => string[]) => void}} props */
function Examples({ pictures, setPictures }) {
  const [unread, setUnread] = useState("");
  /** @param {File[]} files */
  async function add(files) {
    const read = await Promise.all(files.map(shrunk));
    setUnread(files.flatMap(({ name }, at) => (read[at] ? [] : name)).join(", "));
    setPictures((old) => [...new Set([...old, ...read.flatMap((picture) => picture ?? [])])]);
  }
  return html`<fieldset class="examples">
    <legend>Example pictures</legend>
    <ul class="strip">
      ${pictures.map(
        (picture, at) => html`<li>
        <${Frame} eager src="data:image/jpeg;base64,${picture}" />
        <${Button} icon="X" label="Remove picture ${at + 1}"
          action=${() => setPictures((old) => old.filter((other) => other !== picture))} />
      </li>`,
      )}
    </ul>
    <${FileButton} icon="ImagePlus" accept="image/*" multiple take=${add}>Add pictures<//>
    ${unread && html`<p class="complaint" role="alert">Cannot read ${unread}. Use JPEG, PNG or WebP.</p>`}
  </fieldset>`;
}

/** @param {Api.ApplyHierarchyResponse} change */
function preview({ previewCount, previewShots }) {
  if (!previewCount) {
    return html`<p class="caution">It would hold no shot. Try other descriptions, or example pictures.</p>`;
  }
  return html`<p>It would hold ${counted(previewCount, "shot")}${previewCount > previewShots.length && ", such as these"}.</p>
    <ul class="strip" aria-label="Its shots">
      ${previewShots.map((shot) => html`<li title=${shotName(shot)}><${Picture} shot=${shot} /><span class="unseen">${shotName(shot)}</span></li>`)}
    </ul>`;
}
