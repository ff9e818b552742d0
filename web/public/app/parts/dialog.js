import { html, useLayoutEffect, useRef } from "../../vendor/preact.js";
import { Store } from "../store.js";
import { Button } from "./button.js";
import { Form } from "./form.js";

/** @type {Store<{title: string, content: unknown} | undefined>} */
const shown = new Store(undefined);

/**
 * @param {string} title
 * @param {unknown} content
 */
export function openDialog(title, content) {
  shown.set({ title, content });
}

export function closeDialog() {
  shown.set(undefined);
}

/**
 * A dialog with a form, which closes once that is done, unless another has opened.
 * @param {object} question
 * @param {string} question.title
 * @param {string} question.verb
 * @param {"danger"} [question.look]
 * @param {unknown} question.content
 * @param {(answers: import("./form.js").Answers) => unknown} question.submit
 */
export function ask({ title, verb, look, content, submit }) {
  /** @param {import("./form.js").Answers} answers */
  async function finish(answers) {
    await submit(answers);
    if (shown.value?.content === form) closeDialog();
  }
  const cancel = html`<${Button} action=${closeDialog}>Cancel<//>`;
  const form = html`<${Form} verb=${verb} look=${look} submit=${finish} others=${cancel}>${content}<//>`;
  openDialog(title, form);
}

export function Dialog() {
  const dialog = shown.use();
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    if (dialog) element.current?.showModal();
    else element.current?.close();
  }, [dialog]);
  const onClose = () => element.current?.open || closeDialog();
  return html`<dialog ref=${element} aria-labelledby="dialog-title" onClose=${onClose}>
    ${
      dialog &&
      html`<div key=${dialog.title} class="stack">
      <h2 id="dialog-title">${dialog.title}</h2>
      ${dialog.content}
      <${Button} icon="X" label="Close" look="quiet" action=${closeDialog} />
    </div>`
    }
  </dialog>`;
}
