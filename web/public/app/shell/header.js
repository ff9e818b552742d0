import { html } from "../../vendor/preact.js";
import { usePicks } from "../basket/picks.js";
import { Button } from "../parts/button.js";
import { link, route } from "../route.js";
import { SearchBox } from "../search/box.js";
import { actsAsAdmin, actsAsManager, session, viewedAs } from "../session.js";
import { askForOwnPassword } from "./password.js";
import { askToSignOut } from "./sign_in.js";
import { ThemeButton } from "./theme.js";

export function Header() {
  const [page] = route.use().path;
  const section = page === "links" ? "playlists" : page;
  const picked = usePicks().length;
  /** @type {(path: string, name: unknown) => unknown} */
  const item = (path, name) =>
    html`<a href=${link(path)} aria-current=${path === section && "page"}>${name}</a>`;
  return html`<header class="header">
    <a class="brand" href=${link("")}>Shotbase</a>
    <nav class="tabs" aria-label="Main">
      ${item("", "Explore")}
      ${item("videos", "Videos")}
      ${item("threads", "Threads")}
      ${item("playlists", "Playlists")}
      ${item("basket", html`Basket ${picked > 0 && html`<span class="count">${picked.toLocaleString()}</span>`}`)}
      ${actsAsManager() && item("admin", actsAsAdmin() ? "Admin" : "Manage")}
    </nav>
    <${SearchBox} />
    <div class="row account">
      <${Button} look="quiet" icon="User" disabled=${!!viewedAs() || session.value.isExternal}
        title=${session.value.isExternal ? undefined : "Change your password"}
        action=${askForOwnPassword}><span class="line">${session.value.user}</span><//>
      <${ThemeButton} />
      <${Button} look="quiet" icon="LogOut" label="Sign out" action=${() => askToSignOut(picked)} />
    </div>
  </header>`;
}
