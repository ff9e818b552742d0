import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { closeDialog, openDialog } from "../parts/dialog.js";

/**
 * Shows a password or a token that the server has just generated.
 * @param {string} title
 * @param {string} secret
 */
export function reveal(title, secret) {
  const copy = () => navigator.clipboard.writeText(secret).then(closeDialog);
  openDialog(
    title,
    html`
    <p>Pass it on now. It cannot be shown again.</p>
    <code class="secret">${secret}</code>
    <div class="row end">
      <${Button} action=${closeDialog}>Done<//>
      <${Button} look="primary" action=${copy}>Copy and close<//>
    </div>`,
  );
}
