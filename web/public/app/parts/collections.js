import { html } from "../../vendor/preact.js";
import { call, changes } from "../api.js";
import { useLoad } from "../loading.js";
import { relink, route } from "../route.js";
import { ConceptTree, Leaf } from "./concept_tree.js";

/** Those that hold a video for the user, and those that they manage. */
export function useCollections() {
  return useLoad(
    async (signal) => (await call("Collections.ListCollections", {}, signal)).collections,
    [changes.use()],
  );
}

/** @param {Api.Collection[]} collections */
export function managedPaths(collections = []) {
  return collections.filter(({ managed }) => managed).map(({ path }) => path);
}

/** @param {string} path */
export function collectionTrail(path) {
  return path.split("/").join(" › ");
}

/**
 * Links that set the page's parameter `collection`.
 * @param {{collections?: Api.Collection[], counted?: boolean}} props
 */
export function CollectionTree({ collections = [], counted = false }) {
  const selected = route.use().params.get("collection") ?? "";
  const videos = new Map(collections.map(({ path, videos }) => [path, videos]));
  if (!videos.size) return null;
  return html`<h2>Collections</h2>
    <${Leaf} href=${relink({ collection: "" })} current=${!selected}>All collections<//>
    <${ConceptTree} kind="Collections" paths=${[...videos.keys()]} selected=${selected}
      named=${(/** @type {string} */ path) => path.split("/").at(-1)}
      href=${(/** @type {string} */ collection) => relink({ collection })}
      note=${(/** @type {string} */ path) => counted && videos.get(path)?.toLocaleString()} />`;
}
