import { html, useId } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useFirst } from "../loading.js";
import { Button, More } from "../parts/button.js";
import { collectionTrail, managedPaths, useCollections } from "../parts/collections.js";
import { ask, openDialog } from "../parts/dialog.js";
import { Field, Finder } from "../parts/form.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, route } from "../route.js";
import { actsAsAdmin, session } from "../session.js";
import { DryRunForm } from "./dry_run.js";
import { askForGlossary } from "./speech_dialogs.js";

const PATH_HINT = "A slash puts it under another, as in Medicine/Anatomy.";

export function Collections() {
  const collections = useCollections();
  const { reload } = collections;
  const part = (route.use().params.get("name") ?? "").toLowerCase();
  const { first, more } = useFirst(
    collections.value?.filter(
      ({ managed, path }) => managed && path.toLowerCase().includes(part),
    ) ?? [],
  );
  return html`
    <${Heading} title="Collections" note="A rule on a collection reaches all below it, and videos that arrive later.">
      <${Finder} label="Find a collection" name="name" />
      ${actsAsAdmin() && html`<${Button} action=${() => askForGlossary("")}>Library glossary<//>`}
      <${Button} look="primary" icon="Plus" action=${() => askToAdd(reload)}>Add a collection<//>
    <//>
    ${loaded(collections, () =>
      first.length
        ? html`${collectionTable(first, reload)}<${More} more=${more} />`
        : html`<${Empty} icon="FolderTree" title="No collections">
          <p>Add one for each course or department, and give it a manager under Rules.</p>
        <//>`,
    )}`;
}

/**
 * @param {Api.Collection[]} collections
 * @param {() => void} reload
 */
function collectionTable(collections, reload) {
  return table(
    "Collections",
    collections,
    {
      Collection: ({ path }) =>
        html`<a dir="auto" href=${link("videos", { collection: path })}>${collectionTrail(path)}</a>`,
      Videos: ({ videos }) => videos.toLocaleString(),
      Actions: ({ path, videos }) => html`
        <${Button} look="quiet" href=${link("admin/rules", { collection: path })}>Who sees it<//>
        <${Button} look="quiet" action=${() => askForGlossary(path)}>Glossary<//>
        ${actsAsAdmin() && html`<${Button} look="quiet" action=${() => askToRename(path, reload)}>Rename<//>`}
        ${
          actsAsAdmin() &&
          html`<${Button} look="quiet" icon="Trash2" label="Remove ${path}" disabled=${videos > 0}
            action=${() => call("Collections.RemoveCollection", { path }).then(reload)} />`
        }`,
    },
    ({ path }) => path,
  );
}

/** @param {() => void} reload */
function askToAdd(reload) {
  const [own] = session.value.manages;
  ask({
    title: "Add a collection",
    verb: "Add",
    content: html`<${Field} label="Path" name="path" value=${own && `${own}/`} hint=${PATH_HINT} required />`,
    submit: (answers) =>
      call("Collections.AddCollection", { path: answers.text("path") }).then(reload),
  });
}

/**
 * A form whose saving lifts denies only if its dry run has just shown some.
 * @param {(answers: import("../parts/form.js").Answers, options: {dryRun: boolean, liftDenies: boolean}) => Promise<Api.MoveEffect>} move
 * @returns {import("./dry_run.js").Changer}
 */
function lifting(move) {
  let liftDenies = false;
  return async (answers, dryRun) => {
    const effect = await move(answers, { dryRun, liftDenies });
    liftDenies = effect.liftedRules.length > 0;
    return effect;
  };
}

/**
 * @param {string} path
 * @param {() => void} reload
 */
function askToRename(path, reload) {
  const change = lifting((answers, options) =>
    call("Collections.RenameCollection", { path, newPath: answers.text("path"), ...options }),
  );
  openDialog(
    "Rename a collection",
    html`<${DryRunForm} change=${change} saved=${reload}>
    <${Field} label="Path" name="path" value=${path} hint="${PATH_HINT} Its videos and rules follow." required />
  <//>`,
  );
}

/**
 * @param {Api.Video} video
 * @param {() => void} reload
 */
export function askToMove(video, reload) {
  const change = lifting(async (answers, options) => {
    const request = { video: video.videoId, collection: answers.text("collection"), ...options };
    return /** @type {Api.MoveEffect} */ ((await call("Metadata.SetMetadata", request)).effect);
  });
  openDialog(
    "Move to another collection",
    html`<${DryRunForm} change=${change} saved=${reload}><${Destination} value=${video.collection} /><//>`,
  );
}

/** @param {{value: string}} props */
function Destination({ value }) {
  const list = useId();
  return html`<${Field} label="Collection" name="collection" value=${value} list=${list} hint=${PATH_HINT} />
    <datalist id=${list}>
      ${managedPaths(useCollections().value).map((path) => html`<option key=${path} value=${path} />`)}
    </datalist>`;
}
