import { html, useEffect, useLayoutEffect, useRef } from "../../vendor/preact.js";
import { AdminPage } from "../admin/page.js";
import { BasketPage } from "../basket/page.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { closeDialog, Dialog } from "../parts/dialog.js";
import { Icon } from "../parts/icon.js";
import { showKeys, useKeys } from "../parts/keys.js";
import { Notices } from "../parts/notices.js";
import { Empty, loaded } from "../parts/states.js";
import { returnToPlace } from "../places.js";
import { link, relink, route } from "../route.js";
import { SearchPage } from "../search/page.js";
import { session, viewedAs } from "../session.js";
import { LinksPage } from "../sharing/links.js";
import { PlaylistList, PlaylistPage } from "../sharing/playlists.js";
import { ThreadsPage } from "../threads/page.js";
import { VideoList } from "../video/list.js";
import { VideoPage } from "../video/page.js";
import { guardDoubleClicks } from "./double_clicks.js";
import { Header } from "./header.js";
import { resumeSession, SignIn } from "./sign_in.js";

export function App() {
  const resumed = useLoad(resumeSession, []);
  const { user } = session.use();
  if (resumed.busy) return null;
  return loaded(resumed, () => (user ? html`<${Workspace} key=${user} />` : html`<${SignIn} />`));
}

function Workspace() {
  const { path, entry } = route.use();
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  const page = `${viewedAs()}/${path.join("/")}`;
  useLayoutEffect(returnToPlace, [page, path[0] === "" && entry]); // each search is a page
  useEffect(guardDoubleClicks, []);
  useKeys({ "?": showKeys });
  useLayoutEffect(() => {
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
    return closeDialog;
  }, [page]);
  return html`
    <button class="skip button primary" onClick=${() => main.current?.focus()}>Skip to content</button>
    <${Header} />
    ${
      viewedAs() &&
      html`<aside class="viewing-as" aria-label="Viewing as a user">
      <${Icon} name="Eye" />
      <span>You see what <strong>${viewedAs()}</strong> sees.</span>
      <a href=${relink({ as: "" })}>Back to your own view</a>
    </aside>`
    }
    <main key=${page} ref=${main} tabindex="-1">${pageAt(path)}</main>
    <${Dialog} />
    <${Notices} />`;
}

/** @param {string[]} path */
function pageAt([section, item]) {
  switch (section) {
    case "":
      return html`<${SearchPage} />`;
    case "videos":
      return item ? html`<${VideoPage} videoId=${item} />` : html`<${VideoList} />`;
    case "threads":
      return html`<${ThreadsPage} />`;
    case "basket":
      return html`<${BasketPage} />`;
    case "playlists":
      return item ? html`<${PlaylistPage} playlistId=${item} />` : html`<${PlaylistList} />`;
    case "links":
      return html`<${LinksPage} />`;
    case "admin":
      return html`<${AdminPage} section=${item} />`;
    default:
      return html`<${Empty} icon="CircleAlert" title="There is no such page">
        <${Button} href=${link("")}>Go to the library<//>
      <//>`;
  }
}
