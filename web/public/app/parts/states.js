// What stands in for content that is absent, on its way, or out of reach.
import { html, useEffect } from "../../vendor/preact.js";
import { ApiError } from "../api.js";
import { capitalised } from "../wording.js";
import { Button } from "./button.js";
import { Icon } from "./icon.js";

/** @param {{icon: import("./icon.js").IconName, title: string, children?: unknown}} props */
export function Empty({ icon, title, children }) {
  return html`<div class="empty"><${Icon} name=${icon} /><h2>${title}</h2>${children}</div>`;
}

/** @type {Record<string, string>} Trying again would not help. */
const LASTING = {
  not_found: "Not found, or not open to you",
  permission_denied: "Not open to you",
  invalid_argument: "That cannot be done",
};
/** @type {Record<string, string>} */
const PASSING = {
  unreachable: "No connection",
  unavailable: "The server has a problem",
  resource_exhausted: "The server is busy",
};

/** @param {{error: Error, retry: () => void}} props */
export function Failure({ error, retry }) {
  const code = error instanceof ApiError ? error.code : "";
  useEffect(() => {
    addEventListener("online", retry);
    return () => removeEventListener("online", retry);
  }, [retry]);
  return html`<div role="alert">
    <${Empty} icon="CircleAlert" title=${LASTING[code] ?? PASSING[code] ?? "That did not load"}>
      <p>${capitalised(error.message)}</p>
      ${!LASTING[code] && html`<${Button} action=${retry}>Try again<//>`}
    <//>
  </div>`;
}

/** @param {{shape: "cards" | "lines"}} props */
function Skeleton({ shape }) {
  return html`<div class="skeleton ${shape}" role="progressbar" aria-label="Loading">
    ${Array.from({ length: shape === "cards" ? 8 : 4 }, () => html`<span />`)}
  </div>`;
}

/**
 * @template T
 * @param {import("../loading.js").Loading<T>} loading
 * @param {(value: T) => unknown} show
 * @param {"cards" | "lines"} shape
 */
export function loaded({ value, error, reload }, show, shape = "lines") {
  if (error) return html`<${Failure} error=${error} retry=${reload} />`;
  return value === undefined ? html`<${Skeleton} shape=${shape} />` : show(value);
}

/**
 * A page's title, in the page and on its tab.
 * @param {{title: string, note?: unknown, children?: unknown}} props
 */
export function Heading({ title, note, children }) {
  useEffect(() => {
    document.title = `${title} · Shotbase`;
  }, [title]);
  return html`<div class="heading">
    <div><h1 dir="auto">${title}</h1>${note && html`<p class="muted">${note}</p>`}</div>
    ${children && html`<div class="row">${children}</div>`}
  </div>`;
}
