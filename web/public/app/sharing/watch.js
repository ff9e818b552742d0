// The page of a share link, alone or in a course page's frame. It makes no use of a session.
import { html, render, useState } from "../../vendor/preact.js";
import { ApiError, call, credentials } from "../api.js";
import { useLoad } from "../loading.js";
import { Field, Form } from "../parts/form.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { route } from "../route.js";
import { ClipPlayer } from "./player.js";

function Watch() {
  route.use();
  return html`<${SharedLink} key=${location.hash} secret=${location.hash.slice(1)} />`;
}

/** @param {{secret: string}} props */
function SharedLink({ secret }) {
  const [unlocked, setUnlocked] = useState(/** @type {Api.OpenLinkResponse | null} */ (null));
  /** @param {string} [password] */
  async function open(password) {
    const opened = await call("Links.OpenLink", { secret, password });
    credentials.authorization = opened.authorization;
    return opened;
  }
  const first = useLoad(() => open(), []);
  function reload() {
    setUnlocked(null);
    first.reload();
  }
  if (first.error instanceof ApiError && first.error.code === "not_found") {
    return html`<${Empty} icon="Link" title="This link does not work">
      <p>It may have expired or been revoked. Ask whoever gave it to you for a new one.</p>
    <//>`;
  }
  /** @param {import("../parts/form.js").Answers} answers */
  const unlock = (answers) => open(answers.text("password")).then(setUnlocked);
  return loaded({ ...first, value: unlocked ?? first.value }, ({ needsPassword, title, clips }) =>
    needsPassword
      ? html`<div class="panel stack locked">
        <h1>This link has a password</h1>
        <${Form} verb="Watch" submit=${unlock}>
          <${Field} label="Password" name="password" type="password" required />
        <//>
      </div>`
      : html`<${Heading} title=${title || "Shared video"} />
        <${ClipPlayer} clips=${clips} reload=${reload} />`,
  );
}

document.body.classList.toggle("framed", top !== self);
render(html`<${Watch} />`, /** @type {HTMLElement} */ (document.querySelector("main")));
