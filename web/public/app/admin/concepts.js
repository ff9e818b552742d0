import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { ConceptTree, Leaf, parentOf } from "../parts/concept_tree.js";
import { openDialog } from "../parts/dialog.js";
import { Field } from "../parts/form.js";
import { Side } from "../parts/side.js";
import { Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, route } from "../route.js";
import { conceptName, conceptTrail, counted } from "../wording.js";
import { ConceptForm } from "./concept_form.js";
import { DryRunForm } from "./dry_run.js";
import { removeConcept, replacing, UNSORTED } from "./hierarchy_edits.js";
import { Improvements } from "./improvements.js";
import { Refiling } from "./refiling.js";

/** @param {string} concept */
const href = (concept) => link("admin/concepts", { concept });

export function Concepts() {
  const selected = route.use().params.get("concept") ?? "";
  const loading = useLoad((signal) => call("Curation.GetHierarchy", {}, signal), []);
  return loaded(loading, (hierarchy) => {
    const { concepts } = hierarchy;
    const listed = concepts.filter(({ path }) => [path, parentOf(path)].includes(selected));
    /** @param {Api.GetHierarchyResponseConcept} [concept] */
    const form = (concept) => html`<${ConceptForm} hierarchy=${hierarchy} concept=${concept}
      parent=${selected === UNSORTED ? "" : selected} saved=${loading.reload} />`;
    return html`<div class="with-side">
      <${Side} label="Concept tree">
        <h2>Concepts</h2>
        <${Leaf} href=${href("")} current=${!selected}>Top level and tags<//>
        <${ConceptTree} paths=${concepts.filter(({ isTag }) => !isTag).map(({ path }) => path)}
          selected=${selected} href=${href} note=${() => ""} />
      <//>
      <div class="stack loose">
        <${Heading} title=${conceptTrail(selected) || "Concepts"}
          note="A shot is filed under the concept whose descriptions fit its pictures best.">
          <${Button} action=${() => editFile(hierarchy, loading.reload)}>Edit as a file<//>
          <${Button} look="primary" icon="Plus" action=${() => openDialog("Add a concept", form())}>Add a concept<//>
        <//>
        <${Refiling} />
        <${Improvements} changed=${loading.reload} />
        ${conceptTable(listed, form, loading.reload)}
      </div>
    </div>`;
  });
}

/**
 * @param {Api.GetHierarchyResponseConcept[]} concepts
 * @param {(concept: Api.GetHierarchyResponseConcept) => unknown} form
 * @param {() => void} reload
 */
function conceptTable(concepts, form, reload) {
  return table("Concepts", concepts, {
    Concept: ({ path, isTag }) =>
      html`<strong>${conceptName(path)}</strong> ${isTag && html`<span class="badge">Tag</span>`}`,
    Descriptions: ({ descriptions, examples }) =>
      [...descriptions, examples.length && counted(examples.length, "picture")]
        .filter(Boolean)
        .join(" · "),
    Actions(concept) {
      const { path, isTag } = concept;
      const name = conceptName(path);
      return html`<${Button} look="quiet" href=${link("", { [isTag ? "tag" : "concept"]: path })}>Shots<//>
        <${Button} look="quiet" icon="Pencil" label="Edit ${name}" disabled=${path === UNSORTED}
          action=${() => openDialog(`Edit ${name}`, form(concept))} />
        <${Button} look="quiet" icon="Trash2" label="Remove ${name}" disabled=${path === UNSORTED}
          action=${() => askToRemove(path, reload)} />`;
    },
  });
}

/**
 * @param {string} path
 * @param {() => void} reload
 */
function askToRemove(path, reload) {
  /** @type {import("./dry_run.js").Changer} */
  const change = (_, dryRun) => removeConcept(path, dryRun);
  openDialog(
    `Remove ${conceptTrail(path)}`,
    html`<${DryRunForm} change=${change} saved=${reload}>
      <p>All concepts below it go too, and their shots are filed elsewhere.</p>
      <${Refiling} dryRun /><${Refiling} />
    <//>`,
  );
}

/**
 * @param {Api.GetHierarchyResponse} hierarchy
 * @param {() => void} reload
 */
function editFile(hierarchy, reload) {
  const bytes = Uint8Array.from(atob(hierarchy.file?.content ?? ""), (byte) => byte.charCodeAt(0));
  const apply = replacing(hierarchy);
  /** @type {import("./dry_run.js").Changer} */
  const change = (answers, dryRun) => apply(answers.text("hierarchy"), dryRun);
  openDialog(
    "Edit the hierarchy",
    html`<${DryRunForm} change=${change} saved=${reload}>
      <${Field} tag="textarea" label="hierarchy.yaml" name="hierarchy" rows="14" wrap="off"
        value=${new TextDecoder().decode(bytes)} spellcheck=${false}
        hint="Add a concept with a line such as “glacier: a glacier in the mountains”. To rename one and keep its rules and pins, give it “was: old/path”." />
      <${Refiling} dryRun /><${Refiling} />
    <//>`,
  );
}
