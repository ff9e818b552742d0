import { html } from "../../vendor/preact.js";
import { Store } from "../store.js";
import { capitalised } from "../wording.js";
import { Icon } from "./icon.js";

const notice = new Store({ text: "", failed: false });
let fading = 0;

/**
 * Says how an action went. A failure stays until it is dismissed.
 * @param {string | Error} outcome
 */
export function tell(outcome) {
  const failed = outcome instanceof Error;
  notice.set({ text: failed ? capitalised(outcome.message) : outcome, failed });
  clearTimeout(fading);
  if (outcome && !failed) fading = setTimeout(tell, 4000, "");
}

export function Notices() {
  const { text, failed } = notice.use();
  return html`<div class="notices" role="status">
    ${
      text &&
      html`<p class="notice">
      <${Icon} name=${failed ? "CircleAlert" : "Check"} />
      <span>${text}</span>
      <button aria-label="Dismiss" onClick=${() => tell("")}><${Icon} name="X" /></button>
    </p>`
    }
  </div>`;
}
