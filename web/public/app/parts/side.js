import { html, useState } from "../../vendor/preact.js";
import { Button } from "./button.js";

/**
 * The column beside a page's content. On a narrow screen it folds away behind a button.
 * @param {{label: string, busy?: boolean, children: unknown}} props
 */
export function Side({ label, busy, children }) {
  const [open, setOpen] = useState(false);
  return html`<nav class="side" aria-label=${label} aria-busy=${busy}>
    <${Button} icon="FolderTree" aria-expanded=${open} action=${() => setOpen(!open)}>${label}<//>
    <div>${children}</div>
  </nav>`;
}
