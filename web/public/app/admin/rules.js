import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { CollectionTree, collectionTrail, useCollections } from "../parts/collections.js";
import { ConceptTree, isWithin, Leaf } from "../parts/concept_tree.js";
import { openDialog } from "../parts/dialog.js";
import { Side } from "../parts/side.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { link, route } from "../route.js";
import { actsAsAdmin } from "../session.js";
import { conceptName, conceptTrail, counted, EVENTS } from "../wording.js";
import { ADMIN, useAccess } from "./access.js";
import { askToLift, askToRemove, askToViewAs, editFile } from "./rule_dialogs.js";
import { RuleForm } from "./rule_form.js";
import { effectOf, RuleSentence } from "./rule_sentence.js";

/**
 * @typedef {import("./access.js").Access} Access
 * @typedef {{concept?: string, tag?: string, event?: string, collection?: string}} Place In the tree. Empty at its root.
 * @typedef {{access: Access, concepts: Api.GetHierarchyResponseConcept[], place: Place}} Editing
 */

export function Rules() {
  const { params } = route.use();
  const [concept, tag, event, collection] = ["concept", "tag", "event", "collection"].map(
    (name) => params.get(name) ?? undefined,
  );
  const access = useAccess();
  const hierarchy = useLoad((signal) => call("Curation.GetHierarchy", {}, signal), []);
  return loaded(hierarchy, ({ concepts }) =>
    loaded(access, (value) => {
      const editing = { access: value, concepts, place: { concept, tag, event, collection } };
      return html`<div class="with-side"><${Places} ...${editing} /><${RuleList} ...${editing} /></div>`;
    }),
  );
}

/**
 * Whether a rule names the place, or a concept below it.
 * @param {Api.Rule} rule
 * @param {Place} place
 */
function isAt(rule, { concept, tag, event, collection }) {
  const target = rule[effectOf(rule)];
  if (collection && !isWithin(target?.collection ?? "", collection)) return false;
  if (concept) return isWithin(target?.concept ?? "", concept);
  return (!tag || target?.tag === tag) && (!event || target?.event === event);
}

/**
 * @param {Api.Rule} rule
 * @param {Place} place
 */
function isAbove(rule, { concept = "", collection }) {
  const target = rule[effectOf(rule)];
  if (collection && target?.collection) return isWithin(collection, target.collection);
  return target?.all || (!!target?.concept && isWithin(concept, target.concept));
}

/**
 * @param {string} role
 * @param {Api.GetPolicyResponse} policy
 * @returns {boolean}
 */
function isAllowedAnything(role, policy) {
  const parents = policy.roles.find(({ name }) => name === role)?.inherits ?? [];
  return (
    policy.rules.some(
      ({ deny, mask, roles, caveat }) => !(deny || mask || caveat) && roles.includes(role),
    ) || parents.some((parent) => isAllowedAnything(parent, policy))
  );
}

/** @param {Editing} props */
function Places({ access, concepts, place }) {
  const { rules } = access.policy;
  const collections = useCollections().value?.filter(
    ({ managed, path }, _, all) =>
      managed || all.some((other) => other.managed && isWithin(other.path, path)),
  );
  /** @param {Place} other */
  function marks(other) {
    const here = rules.filter((rule) => isAt(rule, other) && !rule.caveat);
    const denies = here.filter((rule) => rule.deny).length;
    const masks = here.filter((rule) => rule.mask).length;
    const allows = here.filter((rule) => rule.allow).length;
    return html`${allows > 0 && html`<span class="badge good">${allows} allow</span>`}
      ${denies > 0 && html`<span class="badge bad">${denies} deny</span>`}
      ${masks > 0 && html`<span class="badge bad">${masks} mask</span>`}`;
  }
  /** @type {(other: Place, name: string) => unknown} */
  const leaf = (
    other,
    name,
  ) => html`<${Leaf} href=${link("admin/rules", other)} note=${marks(other)}
    current=${link("", other) === link("", place)}>${name}<//>`;
  const tags = concepts.filter(({ isTag }) => isTag);
  return html`<${Side} label="Concept tree">
    <${CollectionTree} collections=${collections} />
    <h2>Concepts</h2>
    ${leaf({}, "All rules")}
    <${ConceptTree} paths=${concepts.filter(({ isTag }) => !isTag).map(({ path }) => path)}
      selected=${place.concept ?? ""} note=${(/** @type {string} */ concept) => marks({ concept })}
      href=${(/** @type {string} */ concept) => link("admin/rules", { concept })} />
    <h2>Events</h2>
    ${Object.entries(EVENTS).map(([event, name]) => leaf({ event }, name))}
    <h2>Tags</h2>
    ${tags.map(({ path }) => leaf({ tag: path }, conceptName(path)))}
  <//>`;
}

/** @param {Editing} props */
function RuleList({ access, concepts, place }) {
  const here = access.policy.rules.filter((rule) => isAt(rule, place));
  const above = access.policy.rules.filter((rule) => !here.includes(rule) && isAbove(rule, place));
  const label = conceptTrail(place.concept ?? place.tag ?? place.event ?? "");
  const name = [label, collectionTrail(place.collection ?? "")].filter(Boolean).join(" in ");
  const viewers = access.users.filter(({ roles }) => !roles.includes(ADMIN));
  const unserved = access.roles.filter(
    (role) => actsAsAdmin() && !isAllowedAnything(role, access.policy),
  );
  /** @type {(title: string, rule: import("./rule_form.js").Draft) => void} */
  const edit = (title, rule) =>
    openDialog(title, html`<${RuleForm} access=${access} concepts=${concepts} rule=${rule} />`);
  /** @param {Api.Rule[]} rules */
  const list = (rules) => html`<ul class="panel rules">
    ${rules.map(
      (rule) => html`<li key=${rule.ruleId}>
      <${RuleSentence} rule=${rule} />
      ${(actsAsAdmin() || rule.manager) && buttons(rule)}
    </li>`,
    )}
  </ul>`;
  /** @param {Api.Rule} rule */
  const buttons = (rule) => html`
      ${(rule.deny || rule.mask) && html`<${Button} look="quiet" action=${() => askToLift(access, rule)}>Lift for a while<//>`}
      <${Button} look="quiet" icon="Pencil" label="Edit the rule" action=${() => edit("Edit a rule", rule)} />
      <${Button} look="quiet" icon="Trash2" label="Remove the rule" action=${() => askToRemove(access, rule)} />`;
  return html`<div class="stack loose">
    <${Heading} title=${name ? `Rules on ${name}` : "Rules"}
      note="${counted(here.length, "rule")}. Nothing is visible until a rule allows it, and any deny wins.${actsAsAdmin() ? "" : " The administrators' rules on the whole library also apply."}">
      ${viewers.length > 0 && html`<${Button} icon="Eye" action=${() => askToViewAs(viewers)}>View as a user<//>`}
      <${Button} action=${() => editFile(access)}>Edit as a file<//>
      <${Button} look="primary" icon="Plus" action=${() => edit("Add a rule", { allow: place })}>Add a rule<//>
    <//>
    ${
      unserved.length > 0 &&
      html`<p class="caution row">
        <span>No rule allows anything to <strong>${unserved.join(", ")}</strong> yet.
          To hide a subject, allow the whole library, then deny that subject.</span>
        <${Button} action=${() => edit("Add a rule", { allow: {}, roles: unserved.slice(0, 1) })}>
          Allow the whole library
        <//>
      </p>`
    }
    ${
      here.length
        ? list(here)
        : html`<${Empty} icon="Lock" title=${name ? `No rule names ${name}` : "No rules yet"}>
          <p>Choose a concept in the tree and add a rule. You see its effect before you save it.</p>
        <//>`
    }
    ${above.length > 0 && html`<h2>From higher in the tree</h2>${list(above)}`}
  </div>`;
}
