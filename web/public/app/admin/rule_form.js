import { html, useRef, useState } from "../../vendor/preact.js";
import { call } from "../api.js";
import { collectionTrail, managedPaths, useCollections } from "../parts/collections.js";
import { isWithin } from "../parts/concept_tree.js";
import { Checks, Field, Select, TimeField } from "../parts/form.js";
import { link } from "../route.js";
import { actsAsAdmin } from "../session.js";
import { capitalised, conceptName, conceptTrail, EVENTS } from "../wording.js";
import { DryRunForm } from "./dry_run.js";
import { applyPolicy } from "./policy_file.js";
import { ALLOWED, DENIED, EFFECTS, effectOf } from "./rule_sentence.js";

/** @typedef {import("../api.js").Some<Api.Rule>} Draft */

/**
 * @param {object} props
 * @param {import("./access.js").Access} props.access
 * @param {Api.GetHierarchyResponseConcept[]} props.concepts
 * @param {Draft} props.rule One that has an id is replaced.
 */
export function RuleForm({ access, concepts, rule }) {
  const target = rule[effectOf(rule)] ?? {};
  const [effect, setEffect] = useState(/** @type {string} */ (effectOf(rule)));
  const [concept, setConcept] = useState(target.concept ?? "");
  const manages = effect === "manage";
  const effects = Object.keys(EFFECTS).filter((one) => one !== "manage" || actsAsAdmin());
  // The rule's own is there while the others load, or saving would drop it.
  const collections = [
    ...new Set([...managedPaths(useCollections().value), target.collection ?? []].flat()),
  ];
  const anyCollection = actsAsAdmin() ? "Any" : "The one that you manage";
  const [denies, masks] = [effect === "deny", effect === "mask"];
  const onlyLevel = manages ? "May manage" : masks ? "At every level" : "";
  const paths = concepts.filter(({ isTag }) => !isTag).map(({ path }) => path);
  const tags = concepts.filter(({ isTag }) => isTag).map(({ path }) => [path, conceptName(path)]);
  const isNarrower = (path = "") => path !== concept && isWithin(path, concept);
  const exceptions = rule.exceptions?.filter((path) => !concept || isNarrower(path));
  const levels = Object.entries(denies ? DENIED : ALLOWED).map(([level, words]) => [
    level,
    denies ? `May not ${words.replace(/ of$/, "")}` : `May ${words}`,
  ]);
  const sameEffect = effect === effectOf(rule);
  const moment = { type: "datetime-local", step: "any" };
  const replaced = useRef(rule.text);
  /** @type {import("./dry_run.js").Changer} */
  const change = async (answers, dryRun) => {
    const draft = { ...readRule(answers), name: rule.name, manager: rule.manager || undefined };
    if (!replaced.current) return call("Admin.AddRule", { rule: draft, dryRun });
    const { text, rules } = await call("Admin.GetPolicy", {}); // with what others have done since
    if (rules.some((one) => one.text === replaced.current)) {
      return replaceRule(text, replaced.current, draft, dryRun);
    }
    replaced.current = undefined;
    access.reload();
    throw new Error(
      "Someone else has changed or removed this rule. If you go on, yours is added as a new one.",
    );
  };
  return html`<${DryRunForm} change=${change} saved=${access.reload}>
    <div class="pairs">
      <${Select} label="Effect" name="effect" value=${effect} choose=${setEffect}
        options=${effects.map((one) => [one, capitalised(one)])} />
      <${Select} key=${effect} label="Level" name="level" options=${onlyLevel ? [["", onlyLevel]] : levels} disabled=${!!onlyLevel}
        value=${onlyLevel ? "" : (sameEffect && rule.level) || (denies ? "find" : "play")} />
    </div>
    ${
      masks &&
      html`<${Checks} label="Cover" name="what" options=${["faces", "text", "sound"]} chosen=${rule.what} />
      <${Field} label="Cover the region" name="region" value=${rule.region?.join(", ")}
        hint="Left, top, right and bottom, from 0 to 1. For example: 0, 0, 0.3, 0.1." />`
    }
    <${Checks} label="For the roles" name="roles" options=${access.roles} chosen=${rule.roles} />
    ${
      !access.roles.length &&
      html`<p class="caution">A rule is for a role, and there is none yet.${" "}
        <a href=${link("admin/people")}>Add a role</a> first.</p>`
    }
    <${Select} label="Collection" name="collection" value=${target.collection ?? ""} required=${manages}
      options=${[["", anyCollection], ...collections.map((path) => [path, collectionTrail(path)])]} />
    <${Select} disabled=${manages} label="Concept" name="concept" value=${concept} choose=${setConcept}
      options=${[["", "Any"], ...paths.map((path) => [path, conceptTrail(path)])]} />
    <div class="pairs">
      <${Select} disabled=${manages} label="Tag" name="tag" value=${target.tag} options=${[["", "Any"], ...tags]} />
      <${Select} disabled=${manages} label="Event" name="event" value=${target.event}
        options=${[["", "Any"], ...Object.entries(EVENTS)]} />
    </div>
    <small>A shot must match every choice. For either of two things, add two rules.</small>
    <details open=${!!target.video}>
      <summary>Users, exceptions, one video, dates</summary>
      <div class="stack">
        ${
          actsAsAdmin()
            ? html`<${Checks} label="For the users" name="users" chosen=${rule.users}
              options=${access.users.map(({ name }) => name)} />`
            : html`<${Field} label="For the users" name="users" value=${rule.users?.join(", ")}
              hint="Their names, with commas between." />`
        }
        ${
          (denies || masks) &&
          html`
          <${Checks} label="Except" name="exceptions" options=${paths.filter(isNarrower)} chosen=${exceptions} />
          <${Checks} label="Unless they hold" name="unless" options=${access.roles} chosen=${rule.unlessRoles} />`
        }
        <${Field} label="Only in the video" name="video" value=${target.video} hint=${rule.videoName ? `Now ${rule.videoName}. Give a file name or an id.` : "Its file name or its id."} />
        <div class="pairs">
          <${TimeField} label="From" name="start" value=${target.start} />
          <${TimeField} label="To" name="end" value=${target.end} />
          <${Field} label="Valid from, in UTC" name="from" value=${rule.validFrom?.slice(0, 19)} ...${moment} />
          <${Field} label="Valid until, in UTC" name="until" value=${rule.validUntil?.slice(0, 19)} ...${moment} />
        </div>
      </div>
    </details>
  <//>`;
}

/**
 * @param {import("../parts/form.js").Answers} answers
 * @returns {Draft}
 */
function readRule(answers) {
  const fields = [
    ...["concept", "tag", "event", "collection", "video"].map((name) => [
      name,
      answers.given(name),
    ]),
    ...["start", "end"].map((name) => [name, answers.seconds(name)]),
  ].filter(([, value]) => value !== undefined);
  return {
    [answers.text("effect")]: fields.length ? Object.fromEntries(fields) : { all: true },
    level: answers.given("level"),
    what: answers.all("what"),
    region: answers.given("region")?.split(",").map(Number),
    roles: answers.all("roles"),
    users: answers.all("users").flatMap((names) =>
      names
        .split(",")
        .map((name) => name.trim())
        .filter(Boolean),
    ),
    exceptions: answers.all("exceptions"),
    unlessRoles: answers.all("unless"),
    validFrom: answers.timestamp("from"),
    validUntil: answers.timestamp("until"),
  };
}

/**
 * Through the policy file, so that there is no moment at which neither rule holds.
 * @param {string} policy
 * @param {string} old The rule's line in it.
 * @param {Draft} rule
 * @param {boolean} dryRun
 */
function replaceRule(policy, old, rule, dryRun) {
  const { allow, deny, mask, manage, ...rest } = rule;
  const { manager, exceptions, unlessRoles, validFrom, validUntil, ...same } = rest;
  const target = allow ?? deny ?? mask ?? manage;
  const fields = {
    [effectOf(rule)]: target?.all ? "all" : target,
    ...same,
    except: exceptions,
    unless_role: unlessRoles,
    from: validFrom,
    until: validUntil,
    by: manager,
  };
  const line = JSON.stringify(fields, (_, value) => (value?.length === 0 ? undefined : value));
  return applyPolicy(
    policy.replace(`\n  - ${old}  #`, () => `\n  - ${line}  #`),
    dryRun,
  );
}
