// The playlists that a user sees, and the page of one.
import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad, usePages } from "../loading.js";
import { Button, Choices, More } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { Checks, Field } from "../parts/form.js";
import { RangeFields, rangeOf } from "../parts/range_fields.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { go, link, momentLink, route } from "../route.js";
import { actsAsAdmin, session, viewedAs } from "../session.js";
import { clock, counted } from "../wording.js";
import { askForLink, SharingTabs, useLinkOptions } from "./links.js";
import { ClipPlayer } from "./player.js";

/** @typedef {(changes: import("../api.js").Some<Api.EditPlaylistRequest>) => Promise<void>} Edit */

const WHOSE = Object.entries({ "": "Mine and shared with me", all: "Everyone's" });
const HOW_TO_ADD = html`<p>Choose Add to a playlist on a video, or in the basket.</p>`;

export function PlaylistList() {
  const everyones = route.use().params.has("whose") && actsAsAdmin();
  const pages = usePages(
    (pageToken, signal) => call("Playlists.ListPlaylists", { pageToken, everyones }, signal),
    [everyones],
  );
  return html`<div class="page stack loose">
    <${Heading} title="Playlists" />
    <${SharingTabs} />
    ${actsAsAdmin() && html`<${Choices} label="Whose playlists" name="whose" options=${WHOSE} />`}
    ${loaded(pages, (all) => {
      const playlists = all.flatMap((page) => page.playlists);
      return playlists.length
        ? playlistTable(playlists)
        : html`<${Empty} icon="Film" title="No playlists yet">${HOW_TO_ADD}<//>`;
    })}
    <${More} more=${pages.more} />
  </div>`;
}

/** @param {Api.Playlist[]} playlists */
function playlistTable(playlists) {
  return table(
    "Playlists",
    playlists,
    {
      Title: ({ playlistId, title }) =>
        html`<a href=${link(`playlists/${playlistId}`)}><strong dir="auto">${title}</strong></a>`,
      Owner: ({ owner }) => owner,
      "Shared with": audienceOf,
      Clips: ({ clipCount }) => clipCount,
      Length: ({ duration }) => clock(duration),
    },
    (playlist) => playlist.playlistId,
  );
}

/** @param {Api.Playlist} playlist */
function audienceOf({ owner, roles }) {
  const knows = actsAsAdmin() || owner === (viewedAs() || session.value.user);
  return knows ? roles.join(", ") || "nobody" : "you";
}

/** @param {{playlistId: string}} props */
export function PlaylistPage({ playlistId }) {
  const wanted = { playlist: playlistId };
  const found = useLoad((signal) => call("Playlists.GetPlaylist", wanted, signal), []);
  return html`<div class="page wide stack">
    ${loaded(found, (parts) => html`<${Playlist} ...${parts} reload=${found.reload} />`)}
  </div>`;
}

/** @param {{playlist: Api.Playlist, possibleRoles: string[], reload: () => void}} props */
function Playlist({ playlist, possibleRoles, reload }) {
  const { playlistId, title, owner, clips } = playlist;
  const options = useLinkOptions();
  const isOwn = owner === session.value.user && !viewedAs();
  /** @type {Edit} */
  const edit = (changes) =>
    call("Playlists.EditPlaylist", { playlist: playlistId, ...changes }).then(reload);
  /** @param {Api.GetLinkOptionsResponse} options */
  const share = (options) =>
    askForLink(options, {
      title,
      fields: html`<p>It shows the clips and their notes, and follows your later changes.</p>`,
      subject: () => ({ playlist: playlistId }),
    });
  /** @type {(clip: Api.PlaylistClip, place: number) => unknown} */
  function actions(clip, place) {
    /** @type {(icon: string, label: string, order: Api.PlaylistClip[]) => unknown} */
    const mover = (icon, label, order) => html`<${Button} look="quiet" icon=${icon} label=${label}
      disabled=${!order.every(Boolean)} action=${() => edit({ order: order.map((one) => one.clipId) })} />`;
    return html`<div class="row">
      <a href=${momentLink(clip.videoId, clip.start)}>In its video, at ${clock(clip.start)}</a>
      ${
        isOwn &&
        html`${mover("ArrowUp", "Move up", [clip, clips[place - 1]])}
        ${mover("ArrowDown", "Move down", [clips[place + 1], clip])}
        <${Button} look="quiet" icon="Pencil" label="Edit the clip" action=${() => askForClip(clip, edit)} />
        <${Button} look="quiet" icon="X" label="Take out of the playlist"
          action=${() => edit({ remove: [clip.clipId] })} />`
      }
    </div>`;
  }
  const facts = [
    `By ${owner}`,
    `shared with ${audienceOf(playlist)}`,
    counted(clips.length, "clip"),
    clock(playlist.duration),
  ];
  return html`
    <${Heading} title=${title} note=${facts.join(" · ")}>
      ${
        isOwn &&
        html`<${Button} icon="Pencil" action=${() => askForDetails(playlist, possibleRoles, edit)}>
          Title and roles
        <//>
        ${options?.mayLink && html`<${Button} icon="Upload" action=${() => share(options)}>Share<//>`}`
      }
      ${
        (isOwn || actsAsAdmin()) &&
        html`<${Button} icon="Trash2" label="Delete the playlist" action=${() => askToDelete(playlist)} />`
      }
    <//>
    ${
      clips.length
        ? html`<${ClipPlayer} clips=${clips} reload=${reload} actions=${actions} />`
        : html`<${Empty} icon="Film" title="No clips">${isOwn && HOW_TO_ADD}<//>`
    }`;
}

/**
 * @param {Api.Playlist} playlist
 * @param {string[]} possibleRoles
 * @param {Edit} edit
 */
function askForDetails({ title, roles }, possibleRoles, edit) {
  ask({
    title: "Title and roles",
    verb: "Save",
    content: html`<${Field} label="Title" name="title" value=${title} maxlength="200" required />
      <${Checks} label="Shared with" name="roles" options=${possibleRoles} chosen=${roles} />
      <small>Each viewer gets only the clips that they may play.</small>`,
    submit: (answers) =>
      edit({ title: answers.text("title"), roles: { names: answers.all("roles") } }),
  });
}

/**
 * A bound that is not touched is not sent: more of the clip may lie beyond what is now shown.
 * @param {Api.PlaylistClip} clip
 * @param {Edit} edit
 */
function askForClip(clip, edit) {
  ask({
    title: "Edit the clip",
    verb: "Save",
    content: html`<${RangeFields} parts=${{ clip }} />
      <${Field} label="Note" name="note" value=${clip.note} maxlength="1000"
        hint="Shown to those who may play all of the clip." />`,
    submit(answers) {
      const typed = rangeOf(answers);
      const [start, end] = /** @type {const} */ (["start", "end"]).map((bound) =>
        typed[bound] === clip[bound] ? undefined : typed[bound],
      );
      return edit({ change: [{ clipId: clip.clipId, start, end, note: answers.text("note") }] });
    },
  });
}

/** @param {Api.Playlist} playlist */
function askToDelete({ playlistId, title }) {
  ask({
    title: `Delete ${title}?`,
    verb: "Delete",
    look: "danger",
    content: html`<p>Its notes and its links go with it. The videos stay.</p>`,
    submit: () =>
      call("Playlists.DeletePlaylist", { playlist: playlistId }).then(() => go(link("playlists"))),
  });
}
