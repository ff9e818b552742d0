import { html } from "../../vendor/preact.js";
import { base64, call } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { ConceptTree, Leaf, parentOf } from "../parts/concept_tree.js";
import { openDialog } from "../parts/dialog.js";
import { Field } from "../parts/form.js";
import { Side } from "../parts/side.js";
import { Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, route } from "../route.js";
import { conceptName, conceptTrail } from "../wording.js";
import { DryRunForm } from "./dry_run.js";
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
          <${Button} look="primary" icon="Pencil" action=${() => edit(hierarchy, loading.reload)}>
            Edit the hierarchy
          <//>
        <//>
        <${Refiling} />
        <${Improvements} changed=${loading.reload} />
        ${conceptTable(listed)}
      </div>
    </div>`;
  });
}

/** @param {Api.GetHierarchyResponseConcept[]} concepts */
function conceptTable(concepts) {
  return table("Concepts", concepts, {
    Concept: ({ path, isTag }) =>
      html`<strong>${conceptName(path)}</strong> ${isTag && html`<span class="badge">Tag</span>`}`,
    Descriptions: ({ descriptions }) => descriptions.join(" · "),
    Actions: ({ path, isTag }) =>
      html`<${Button} look="quiet" href=${link("", { [isTag ? "tag" : "concept"]: path })}>Shots<//>`,
  });
}

/**
 * @param {Api.GetHierarchyResponse} hierarchy
 * @param {() => void} reload
 */
function edit({ file, version }, reload) {
  const bytes = Uint8Array.from(atob(file?.content ?? ""), (byte) => byte.charCodeAt(0));
  /** @type {(answers: import("../parts/form.js").Answers, dryRun: boolean) => Promise<Api.ApplyHierarchyResponse>} */
  const change = async (answers, dryRun) => {
    const content = await base64(new Blob([answers.text("hierarchy")]));
    const edited = { ...file, content, name: "hierarchy.yaml" };
    return call("Curation.ApplyHierarchy", { file: edited, basedOn: version, dryRun });
  };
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
