// Making, listing and revoking share links.
import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad, usePages } from "../loading.js";
import { Button, More, Tabs } from "../parts/button.js";
import { ask, closeDialog, openDialog } from "../parts/dialog.js";
import { Checks, Field } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, momentLink, route } from "../route.js";
import { actsAsAdmin } from "../session.js";
import { counted, dateAndTime, range } from "../wording.js";

const DAY_MILLISECONDS = 86_400_000;
const CLOCKS_DIFFER_MILLISECONDS = 600_000; // so that the longest life is not refused

export function useLinkOptions() {
  return useLoad((signal) => call("Links.GetLinkOptions", {}, signal), []).value;
}

export function SharingTabs() {
  const [section] = route.use().path;
  const links = Object.entries({ playlists: "Playlists", links: "Share links" }).map(
    ([path, name]) => ({ name, href: link(path), current: path === section }),
  );
  return useLinkOptions()?.mayLink && html`<${Tabs} label="Sharing" links=${links} />`;
}

export function LinksPage() {
  const pages = usePages((pageToken, signal) => call("Links.ListLinks", { pageToken }, signal), []);
  return html`<div class="page stack loose">
    <${Heading} title="Share links" note="Whoever holds one plays its clips without an account." />
    <${SharingTabs} />
    ${loaded(pages, (all) => {
      const links = all.flatMap((page) => page.links);
      return links.length
        ? linkTable(links, pages.reload)
        : html`<${Empty} icon="Link" title="No links">
          <p>Choose Share on a video, or on one of your playlists.</p>
        <//>`;
    })}
    <${More} more=${pages.more} />
  </div>`;
}

/**
 * @param {Api.Link[]} links
 * @param {() => void} reload
 */
function linkTable(links, reload) {
  return table(
    "Share links",
    links,
    {
      Title: ({ title, hasPassword, suspended, unrestricted }) => html`<div class="row">
        <strong dir="auto">${title || "Untitled"}</strong>
        ${hasPassword && html`<span class="badge">Password</span>`}
        ${unrestricted && html`<span class="badge warn">Unrestricted</span>`}
        ${suspended && html`<span class="badge warn">Suspended</span>`}
      </div>`,
      Shows: subjectOf,
      Maker: ({ maker }) => maker,
      Id: ({ linkId }) => html`<code>${linkId}</code>`,
      Expires: ({ expires }) => html`<time>${dateAndTime(expires)}</time>`,
      Actions: ({ linkId, resumable }) => html`<div class="row">
        ${resumable && html`<${Button} look="quiet" action=${() => askToResume(linkId, reload)}>Resume<//>`}
        <${Button} look="quiet" action=${() => askToRevoke(linkId, reload)}>Revoke<//>
      </div>`,
    },
    (one) => one.linkId,
  );
}

/** @param {Api.Link} link */
function subjectOf({ clip, playlistId }) {
  if (playlistId) return html`<a href=${link(`playlists/${playlistId}`)}>A playlist</a>`;
  if (!clip) return html`<span class="muted">No longer available</span>`;
  return html`<a href=${momentLink(clip.videoId, clip.start)}>${clip.video}, ${range(clip)}</a>`;
}

/**
 * @param {string} linkId
 * @param {() => void} reload
 */
function askToRevoke(linkId, reload) {
  ask({
    title: "Revoke this link?",
    verb: "Revoke",
    look: "danger",
    content: html`<p>Playback stops within seconds, wherever it is shown.</p>`,
    submit: () => call("Links.RevokeLink", { linkId }).then(reload),
  });
}

/**
 * @param {string} linkId
 * @param {() => void} reload
 */
function askToResume(linkId, reload) {
  ask({
    title: "Resume this link?",
    verb: "Resume",
    content: html`<p>It was suspended by a new password, a disabled account or a restored backup.
      Resume it only if its maker made it, and still wants it.</p>`,
    submit: () => call("Links.ResumeLinks", { linkId }).then(reload),
  });
}

/**
 * @param {Api.GetLinkOptionsResponse} options
 * @param {object} wanted
 * @param {string} wanted.title
 * @param {unknown} wanted.fields
 * @param {(answers: import("../parts/form.js").Answers) => import("../api.js").Some<Api.CreateLinkRequest>} wanted.subject
 */
export function askForLink(options, { title, fields, subject }) {
  const { defaultDays, longestDays, embedOrigins, trustDays } = options;
  ask({
    title: "Share by link",
    verb: "Create the link",
    content: html`${fields}
      <${Field} label="Title" name="title" value=${title} maxlength="200" hint="Its viewers read this." />
      <div class="pairs">
        <${Field} label="Days until it expires" name="days" value=${defaultDays} type="number"
          min="1" max=${longestDays} required />
        <${Field} label="Password" name="password" minlength="8" hint="Optional. Send it separately." />
      </div>
      ${
        actsAsAdmin() &&
        html`<${Checks} label="The link leaves out what any rule denies, and has every mask" name="unrestricted"
          options=${["Show it all instead"]} />`
      }
      <small>Anyone who has the link can watch. The audit log lists their viewings under your name.
        ${trustDays > 0 && ` It works for ${counted(trustDays, "day")} after each of your sign-ins.`}</small>`,
    async submit(answers) {
      const lifetime = Number(answers.text("days")) * DAY_MILLISECONDS - CLOCKS_DIFFER_MILLISECONDS;
      const made = await call("Links.CreateLink", {
        ...subject(answers),
        title: answers.text("title"),
        password: answers.text("password"),
        unrestricted: !!answers.given("unrestricted"),
        expires: new Date(Date.now() + lifetime).toISOString(),
      });
      showLink(location.origin + made.path, made.link?.title || "Video", embedOrigins);
    },
  });
}

/**
 * @param {string} address
 * @param {string} title
 * @param {string[]} origins
 */
function showLink(address, title, origins) {
  // In a document with no window, so that nothing is loaded.
  const frame = document.implementation.createHTMLDocument().createElement("iframe");
  Object.assign(frame, { src: address, title, width: "800", height: "450", allowFullscreen: true });
  /** @type {(label: string, text: string, hint?: string) => unknown} */
  const copyable = (label, text, hint) => html`<div class="copyable">
    <${Field} label=${label} value=${text} hint=${hint} readonly
      onFocus=${(/** @type {{target: HTMLInputElement}} */ { target }) => target.select()} />
    <${Button} aria-label="Copy the ${label.toLowerCase()}"
      action=${() => navigator.clipboard.writeText(text).then(() => tell("Copied."))}>Copy<//>
  </div>`;
  openDialog(
    "Your link",
    html`<p>Copy it now. It cannot be shown again.</p>
    ${copyable("Address", address)}
    ${
      origins.length
        ? copyable("Code for a course page", frame.outerHTML, `It works on ${origins.join(", ")}.`)
        : html`<small>To show it inside a course page, ask the server's operator to list that site.</small>`
    }
    <div class="row end"><${Button} look="primary" action=${closeDialog}>Done<//></div>`,
  );
}
