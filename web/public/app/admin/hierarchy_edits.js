// Changes to the hierarchy. Each is made to the latest one, so that others' changes stay.
import { ApiError, base64, call } from "../api.js";
import { isWithin, parentOf } from "../parts/concept_tree.js";

/** @typedef {Api.GetHierarchyResponseConcept & {was?: string}} Concept */

export const UNSORTED = "unsorted"; // built in

/**
 * @param {string} old Its path so far, or "" for a new one.
 * @param {Concept} concept Its `examples` are the pictures themselves, in base64.
 * @param {boolean} dryRun
 */
export function saveConcept(old, concept, dryRun) {
  const { path } = concept;
  const pictures = Object.fromEntries(
    concept.examples.map((data, at) => [`picture ${at + 1}`, data]),
  );
  const saved = { ...concept, examples: Object.keys(pictures) };
  /** @param {Concept[]} concepts */
  function edit(concepts) {
    const has = (/** @type {string} */ wanted) => concepts.some((one) => one.path === wanted);
    if (path !== old && has(path)) throw new Error(`There is already a concept or tag “${path}”.`);
    if (parentOf(path) && !has(parentOf(path))) throw new Error(`“${parentOf(path)}” is gone.`);
    if (!has(old)) return [...concepts, saved];
    return concepts.map((one) => {
      if (one.path === old) return { ...saved, was: path === old ? undefined : old };
      return isWithin(one.path, old) ? { ...one, path: path + one.path.slice(old.length) } : one;
    });
  }
  return apply(edit, pictures, { preview: path, dryRun });
}

/**
 * @param {string} path All below it goes too.
 * @param {boolean} dryRun
 */
export function removeConcept(path, dryRun) {
  return apply((concepts) => concepts.filter((one) => !isWithin(one.path, path)), {}, { dryRun });
}

/**
 * @param {(concepts: Concept[]) => Concept[]} edit
 * @param {Record<string, string>} pictures
 * @param {{preview?: string, dryRun: boolean}} options
 */
async function apply(edit, pictures, options) {
  const { concepts, file, version } = await call("Curation.GetHierarchy", {});
  const edited = edit(concepts).filter(({ path }) => path !== UNSORTED);
  const document = { concepts: level(edited, "", false), tags: level(edited, "", true) };
  const content = await base64(new Blob([JSON.stringify(document, null, 1)])); // JSON is YAML
  const sent = { content, name: "form", examples: { ...file?.examples, ...pictures } };
  return call("Curation.ApplyHierarchy", { file: sent, basedOn: version, ...options }).catch(
    (error) => {
      throw new ApiError(error.code, error.message.replace(/^form(:\d+)*: /, ""));
    },
  );
}

/**
 * @param {Concept[]} concepts
 * @param {string} parent
 * @param {boolean} ofTags
 * @returns {object}
 */
function level(concepts, parent, ofTags) {
  const own = concepts.filter(({ path, isTag }) => parentOf(path) === parent && isTag === ofTags);
  return Object.fromEntries(
    own.map(({ path, descriptions, examples, was }) => [
      path.split("/").at(-1),
      { descriptions, examples, was, children: ofTags ? undefined : level(concepts, path, false) },
    ]),
  );
}

/**
 * The way to apply an edited file. If the hierarchy has moved on, the first try only says so.
 * @param {Api.GetHierarchyResponse} hierarchy From which the file began.
 * @returns {(text: string, dryRun: boolean) => Promise<Api.ApplyHierarchyResponse>}
 */
export function replacing({ file, version }) {
  return async (text, dryRun) => {
    const latest = (await call("Curation.GetHierarchy", {})).version;
    if (latest !== version) {
      version = latest;
      throw new Error(
        "Someone else has changed the hierarchy. If you go on, your file replaces their change.",
      );
    }
    const edited = { ...file, content: await base64(new Blob([text])), name: "hierarchy.yaml" };
    return call("Curation.ApplyHierarchy", { file: edited, basedOn: version, dryRun });
  };
}
