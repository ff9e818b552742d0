// Uploads go one at a time, and carry on while the user looks at other pages.
import { html } from "../../vendor/preact.js";
import { PAGE_HEADER, refusal, UNREACHABLE } from "../api.js";
import { Button } from "../parts/button.js";
import { FileButton, useDroppedFiles } from "../parts/dropping.js";
import { Icon } from "../parts/icon.js";
import { Store } from "../store.js";
import { capitalised, percent } from "../wording.js";

/** @typedef {{file: File, hold: boolean, request: XMLHttpRequest, sent: number, failure: string}} Upload */

/** @type {Store<Upload[]>} */
export const uploads = new Store([]);
const holding = new Store(false);
let queue = Promise.resolve();

addEventListener("beforeunload", (event) => {
  if (uploads.value.some(({ failure }) => !failure)) event.preventDefault();
});

/** @param {File[]} files */
function add(files) {
  for (const file of files) {
    const upload = {
      file,
      hold: holding.value,
      request: new XMLHttpRequest(),
      sent: 0,
      failure: "",
    };
    uploads.set([...uploads.value, upload]);
    queue = queue.then(() => (uploads.value.includes(upload) ? send(upload) : undefined));
  }
}

/** @param {Upload} upload */
function remove(upload) {
  upload.request.abort();
  uploads.set(uploads.value.filter((other) => other !== upload));
}

/**
 * By XMLHttpRequest, since fetch does not report how much has been sent.
 * @param {Upload} upload
 */
async function send(upload) {
  const { file, hold, request } = upload;
  /** @param {Partial<Upload>} news */
  function update(news) {
    Object.assign(upload, news);
    uploads.set([...uploads.value]);
  }
  const params = new URLSearchParams({ name: file.name, ...(hold && { hold: "true" }) });
  request.open("POST", `/uploads?${params}`);
  request.setRequestHeader(PAGE_HEADER, "1");
  request.upload.onprogress = ({ loaded, total }) => update({ sent: loaded / total });
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  const { status, responseText } = request;
  if (status === 200) remove(upload);
  else update({ failure: status ? refusal(status, responseText).message : UNREACHABLE });
}

export function Uploads() {
  const dropping = useDroppedFiles(add);
  const underWay = uploads.use();
  return html`<section class="stack" aria-label="Uploads">
    <div class="drop-zone ${dropping ? "ready" : ""}">
      <${Icon} name="Upload" />
      <p><strong>Drop videos here</strong><small>Each is mined as soon as it has arrived.</small></p>
      <${FileButton} look="primary" multiple take=${add}>Choose files<//>
    </div>
    <div class="checks"><label>
      <input type="checkbox" checked=${holding.use()} onChange=${() => holding.set(!holding.value)} />
      Hold the next videos for review: only admins see them until they are released
    </label></div>
    ${underWay.map(
      (upload) => html`<div class="row upload">
      <strong class="line" dir="auto">${upload.file.name}</strong>
      ${
        upload.failure
          ? html`<span class="complaint" role="alert">${capitalised(upload.failure)}</span>`
          : html`<progress aria-label="Sent" value=${upload.sent} /><small>${percent(upload.sent)}</small>`
      }
      <${Button} look="quiet" icon="X" label=${upload.failure ? "Dismiss" : "Cancel the upload"}
        action=${() => remove(upload)} />
    </div>`,
    )}
  </section>`;
}
