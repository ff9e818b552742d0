import { html } from "../../vendor/preact.js";
import { Store } from "../store.js";
import { capitalised } from "../wording.js";
import { Icon } from "./icon.js";

const notice = new Store({ text: "", failed: false, serial: 0 });

/**
 * Says how an action went. A failure stays until it is dismissed, and other news fades.
 * @param {string | Error} outcome
 */
export function tell(outcome) {
  const failed = outcome instanceof Error;
  const text = failed ? capitalised(outcome.message) : outcome;
  notice.set({ text, failed, serial: notice.value.serial + 1 });
}

export function Notices() {
  const { text, failed, serial } = notice.use();
  return html`<div class="notices" role="status">
    ${
      text &&
      html`<p key=${serial} class="notice ${failed ? "" : "passing"}">
      <${Icon} name=${failed ? "CircleAlert" : "Check"} />
      <span>${text}</span>
      <button aria-label="Dismiss" onClick=${() => tell("")}><${Icon} name="X" /></button>
    </p>`
    }
  </div>`;
}
