// A dialog that saves an export. It shows the progress, and closing it stops the server's work.
import { html, useEffect } from "../../vendor/preact.js";
import { callStream, saveFile } from "../api.js";
import { Store } from "../store.js";
import { ask } from "./dialog.js";

/** @typedef {import("../api.js").Some<Api.ExportRequest>} Wanted */

/**
 * @param {object} question
 * @param {string} question.title
 * @param {string} question.name The file's, without its extension.
 * @param {unknown} question.content
 * @param {(answers: import("./form.js").Answers) => Wanted} question.wanted
 */
export function askToExport({ title, name, content, wanted }) {
  /** @type {Store<number | undefined>} */
  const progress = new Store(undefined);
  const closed = new AbortController();
  ask({
    title,
    verb: "Save",
    content: html`${content}<${Progress} progress=${progress} closed=${closed} />`,
    async submit(answers) {
      const request = wanted(answers);
      try {
        saveFile(await fetched(request, progress, closed.signal), `${name}.${request.format}`);
      } catch (error) {
        if (!closed.signal.aborted) throw error;
      } finally {
        progress.set(undefined);
      }
    },
  });
}

/** @param {{progress: Store<number | undefined>, closed: AbortController}} props */
function Progress({ progress, closed }) {
  useEffect(() => () => closed.abort(), []);
  const done = progress.use();
  return (
    done !== undefined &&
    html`<p class="row exporting">
      <progress aria-label="Exporting" value=${done} />${Math.floor(100 * done)}%
    </p>`
  );
}

/**
 * Fetched whole before it is saved, so that a refusal shows as a message, not as a broken file.
 * @param {Wanted} request
 * @param {Store<number | undefined>} progress
 * @param {AbortSignal} signal
 */
async function fetched(request, progress, signal) {
  const parts = [];
  progress.set(0);
  for await (const response of callStream("Library.Export", request, signal)) {
    const text = atob(response.data);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    parts.push(new Blob([bytes])); // which the browser may move to its disk
    progress.set(response.progress);
  }
  return new Blob(parts);
}
