// Uploads go one at a time, and carry on while the user looks at other pages.
import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { collectionTrail, managedPaths, useCollections } from "../parts/collections.js";
import { FileButton, useDroppedFiles } from "../parts/dropping.js";
import { Field, Select } from "../parts/form.js";
import { Icon } from "../parts/icon.js";
import { tell } from "../parts/notices.js";
import { relink, route, step } from "../route.js";
import { actsAsAdmin, session } from "../session.js";
import { Store } from "../store.js";
import { capitalised, percent } from "../wording.js";
import { sendFile } from "./upload_parts.js";

/** @typedef {{file: File, subtitles: File[], params: Parameters<typeof sendFile>[2], stop: AbortController, sent: number, isWaiting: boolean, failure: string}} Upload */

const SUBTITLES = /\.(srt|vtt|ass|ssa)$/i;

/** @type {Store<Upload[]>} */
export const uploads = new Store([]);
const holding = new Store(false);
const title = new Store("");
let queue = Promise.resolve();

// After a sign-out the page is hidden, and staying would save nothing.
addEventListener("beforeunload", (event) => {
  if (isUploading() && !document.body.hidden) event.preventDefault();
});

export function isUploading() {
  return uploads.value.some(({ failure }) => !failure);
}

function chosenCollection() {
  return route.value.params.get("collection") ?? session.value.manages[0] ?? "";
}

/**
 * `talk.de.srt` belongs to `talk.mp4`.
 * @param {File} subtitles
 * @param {File} video
 */
function belongs(subtitles, video) {
  return subtitles.name
    .toLowerCase()
    .startsWith(video.name.toLowerCase().replace(/(\.\w*)?$/, "."));
}

/** @param {File[]} files */
function add(files) {
  const tracks = files.filter(({ name }) => SUBTITLES.test(name));
  const videos = files.filter((file) => !tracks.includes(file));
  const isAlone = videos.length === 1;
  const stray = tracks.find((track) => !isAlone && !videos.some((video) => belongs(track, video)));
  if (stray) return tell(new Error(`Choose ${stray.name} together with a video of the same name.`));
  if (title.value && !isAlone) return tell(new Error("A title is for one video at a time."));
  const params = {
    hold: holding.value,
    collection: chosenCollection(),
    title: title.value,
  };
  title.set("");
  for (const file of videos) {
    const upload = {
      file,
      subtitles: tracks.filter((track) => isAlone || belongs(track, file)),
      params,
      stop: new AbortController(),
      sent: 0,
      isWaiting: false,
      failure: "",
    };
    uploads.set([...uploads.value, upload]);
    queue = queue.then(() => (uploads.value.includes(upload) ? send(upload) : undefined));
  }
}

/** @param {Upload} upload */
function remove(upload) {
  upload.stop.abort();
  uploads.set(uploads.value.filter((other) => other !== upload));
}

/** @param {Upload} upload */
async function send(upload) {
  const { file, subtitles, params, stop } = upload;
  /** @param {Partial<Upload>} news */
  function update(news) {
    Object.assign(upload, news);
    uploads.set([...uploads.value]);
  }
  await sendFile(file, subtitles, params, stop.signal, (sent, isWaiting) =>
    update({ sent, isWaiting }),
  ).then(
    () => remove(upload),
    (error) => update({ failure: error.message }),
  );
}

export function Uploads() {
  const dropping = useDroppedFiles(add);
  const underWay = uploads.use();
  const paths = new Set(
    [...managedPaths(useCollections().value), chosenCollection()].filter(Boolean),
  );
  const options = [...paths].map((path) => [path, collectionTrail(path)]);
  return html`<section class="stack" aria-label="Uploads">
    <div class="pairs">
      <${Select} label="Collection of the next videos" value=${chosenCollection()}
        options=${actsAsAdmin() ? [["", "None"], ...options] : options}
        choose=${(/** @type {string} */ collection) => step(relink({ collection }))} />
      <${Field} key=${underWay.length} label="Title of the next video" value=${title.use()}
        onInput=${(/** @type {{target: HTMLInputElement}} */ { target }) => title.set(target.value)} />
    </div>
    <div class="drop-zone ${dropping ? "ready" : ""}">
      <${Icon} name="Upload" />
      <p><strong>Drop videos here</strong><small>With their subtitle files, if any. Each is mined as soon as it has arrived.</small></p>
      <${FileButton} look="primary" multiple take=${add}>Choose files<//>
    </div>
    <div class="checks"><label>
      <input type="checkbox" checked=${holding.use()} onChange=${() => holding.set(!holding.value)} />
      Hold the next videos for review: viewers see them only once they are released
    </label></div>
    ${underWay.map(
      (upload) => html`<div class="row upload">
      <strong class="line" dir="auto">${upload.file.name}</strong>
      ${
        upload.failure
          ? html`<span class="complaint" role="alert">${capitalised(upload.failure)}</span>`
          : html`<progress aria-label="Sent" value=${upload.sent} /><small>${upload.isWaiting ? "Reconnecting…" : percent(upload.sent)}</small>`
      }
      <${Button} look="quiet" icon="X" label=${upload.failure ? "Dismiss" : "Cancel the upload"}
        action=${() => remove(upload)} />
    </div>`,
    )}
  </section>`;
}
