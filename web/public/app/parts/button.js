import { html, useEffect, useRef, useState } from "../../vendor/preact.js";
import { relink, route } from "../route.js";
import { Icon } from "./icon.js";
import { tell } from "./notices.js";

/**
 * A link if it has `href`. While its action runs it shows as busy, and a failure is told.
 * @param {object} props
 * @param {string} [props.href]
 * @param {() => unknown} [props.action]
 * @param {import("./icon.js").IconName} [props.icon]
 * @param {string} [props.label] Its name, where it shows only an icon.
 * @param {"" | "primary" | "quiet" | "danger"} [props.look]
 * @param {unknown} [props.children]
 */
export function Button({ href, action, icon, label, look = "", children, ...rest }) {
  const [busy, setBusy] = useState(false);
  async function run() {
    const running = busy || action?.();
    if (!(running instanceof Promise)) return;
    setBusy(true);
    await running.catch(tell);
    setBusy(false);
  }
  const own = href ? { href } : { type: "button", onClick: run, "aria-busy": busy };
  return html`<${href ? "a" : "button"} class="button ${look} ${children ? "" : "square"}"
    aria-label=${label} title=${label} ...${own} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  <//>`;
}

/**
 * Links of which one is in force.
 * @param {{label: string, links: {name: string, href: string, current: boolean}[]}} props
 */
export function Tabs({ label, links }) {
  return html`<nav class="tabs" aria-label=${label}>
    ${links.map(({ name, href, current }) => html`<a href=${href} aria-current=${current}>${name}</a>`)}
  </nav>`;
}

/**
 * Links that set one parameter of the page.
 * @param {{label: string, name: string, options: [string, unknown][]}} props
 */
export function Choices({ label, name, options }) {
  const chosen = route.use().params.get(name) ?? "";
  return html`<nav class="row" aria-label=${label}>
    ${options.map(
      ([value, shown]) => html`<a class="chip plain" href=${relink({ [name]: value })}
      aria-current=${value === chosen}>${shown}</a>`,
    )}
  </nav>`;
}

/**
 * @param {object} props
 * @param {() => unknown} [props.more]
 * @param {boolean} [props.endless] After the first click, scrolling near it is enough.
 */
export function More({ more, endless }) {
  const row = useRef(/** @type {HTMLElement | null} */ (null));
  const isAsked = useRef(false);
  useEffect(() => {
    const button = row.current?.querySelector("button");
    if (!endless || !button || !isAsked.current) return;
    const observer = new IntersectionObserver(([seen]) => seen.isIntersecting && button.click(), {
      rootMargin: "100%",
    });
    observer.observe(button);
    return () => observer.disconnect();
  }, [more]);
  function ask() {
    isAsked.current = true;
    return more?.();
  }
  return more && html`<p class="more" ref=${row}><${Button} action=${ask}>Show more<//></p>`;
}
