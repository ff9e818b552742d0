import { html, useState } from "../../vendor/preact.js";
import { conceptName } from "../wording.js";
import { Icon } from "./icon.js";

/**
 * @typedef {object} Tree
 * @property {string[]} paths Siblings are shown in this order.
 * @property {string} selected
 * @property {(path: string) => string} href
 * @property {(path: string) => unknown} note Shown beside the name.
 * @property {(path: string) => string} [named] If the paths are not those of concepts.
 * @property {string} [kind] What they are then.
 */

/** @param {string} path */
export function parentOf(path) {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/**
 * @param {string} path
 * @param {string} ancestor
 */
export function isWithin(path, ancestor) {
  return `${path}/`.startsWith(`${ancestor}/`);
}

/** @param {Tree & {parent?: string}} props */
export function ConceptTree({ parent = "", ...tree }) {
  const children = tree.paths.filter((path) => parentOf(path) === parent);
  return html`<ul class="tree">
    ${children.map((path) => html`<${Branch} key=${path} path=${path} tree=${tree} />`)}
  </ul>`;
}

/** @param {{path: string, tree: Tree}} props */
function Branch({ path, tree }) {
  const [toggled, setToggled] = useState(/** @type {boolean | undefined} */ (undefined));
  const name = (tree.named ?? conceptName)(path);
  const forks = tree.paths.some((other) => parentOf(other) === path);
  const open = forks && (toggled ?? isWithin(tree.selected, path));
  return html`<li>
    <${Leaf} href=${tree.href(path)} current=${path === tree.selected} note=${tree.note(path)}>
      ${name}
    <//>
    ${
      forks &&
      html`<button class="fork" aria-expanded=${open} aria-label="${tree.kind ?? "Concepts"} under ${name}"
      onClick=${() => setToggled(!open)}><${Icon} name="ChevronRight" /></button>`
    }
    ${open && html`<${ConceptTree} parent=${path} ...${tree} />`}
  </li>`;
}

/** @param {{href: string, current: boolean, note: unknown, children: unknown}} props */
export function Leaf({ href, current, note, children }) {
  return html`<a class="leaf" href=${href} aria-current=${current}>
    <span class="line">${children}</span>${" "}<small>${note}</small>
  </a>`;
}
