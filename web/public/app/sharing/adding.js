// The ways from a video or the basket into a playlist or a link.
import { html, useState } from "../../vendor/preact.js";
import { call } from "../api.js";
import { Button } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { Field, Select } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { RangeFields, rangeOf } from "../parts/range_fields.js";
import { may, session, viewedAs } from "../session.js";
import { rangesAt } from "../video/marking.js";
import { counted } from "../wording.js";
import { askForLink, useLinkOptions } from "./links.js";

/** @typedef {import("../parts/form.js").Answers} Answers */

/** @param {import("../video/actions.js").Watched} watched */
export function SharingActions(watched) {
  const { video, outline } = watched;
  const options = useLinkOptions();
  if (viewedAs() || !outline.shots.some((shot) => may("play", shot))) return null;
  /** @param {Answers} answers */
  const clip = (answers) => ({ video: video.videoId, ...rangeOf(answers) });
  const add = () =>
    askToAdd(
      html`<${RangeFields} parts=${rangesAt(watched)} />
        <${Field} label="Note" name="note" maxlength="1000" />`,
      (answers) => [{ clip: clip(answers), note: answers.text("note") }],
    );
  /** @param {Api.GetLinkOptionsResponse} options */
  const share = (options) =>
    askForLink(options, {
      title: video.title,
      fields: html`<${RangeFields} parts=${rangesAt(watched, "whole")} />`,
      subject: (answers) => ({ clip: clip(answers) }),
    });
  return html`<${Button} icon="Plus" action=${add}>Add to a playlist<//>
    ${options?.mayLink && html`<${Button} icon="Upload" action=${() => share(options)}>Share<//>`}`;
}

/** @param {{shots: (Api.Shot | undefined)[], disabled: boolean}} props */
export function AddShotsButton({ shots, disabled }) {
  const clips = shots.flatMap((shot) =>
    shot && may("play", shot)
      ? [{ clip: { video: shot.videoId, start: shot.start, end: shot.end } }]
      : [],
  );
  const content = html`<p>${counted(clips.length, "shot")} that you may play, in this order.</p>`;
  return html`<${Button} icon="Plus" disabled=${disabled || !clips.length || !!viewedAs()}
    action=${() => askToAdd(content, () => clips)}>Add to a playlist<//>`;
}

/**
 * @param {unknown} content
 * @param {(answers: Answers) => import("../api.js").Some<Api.NewClip>[]} clipsOf
 */
async function askToAdd(content, clipsOf) {
  /** @type {Api.Playlist[]} */
  const own = [];
  let pageToken = "";
  do {
    const page = await call("Playlists.ListPlaylists", { pageSize: 1000, pageToken });
    own.push(...page.playlists.filter(({ owner }) => owner === session.value.user));
    pageToken = page.nextPageToken;
  } while (pageToken);
  ask({
    title: "Add to a playlist",
    verb: "Add",
    content: html`<${PlaylistChoice} playlists=${own} />${content}`,
    async submit(answers) {
      const [chosen, clips] = [answers.text("playlist"), clipsOf(answers)];
      const { playlist } = await (chosen
        ? call("Playlists.EditPlaylist", { playlist: chosen, add: clips })
        : call("Playlists.CreatePlaylist", { title: answers.text("title"), clips }));
      tell(`Added to ${playlist?.title}.`);
    },
  });
}

/** @param {{playlists: Api.Playlist[]}} props */
function PlaylistChoice({ playlists }) {
  const [chosen, choose] = useState(playlists[0]?.playlistId ?? "");
  const options = [...playlists.map((one) => [one.playlistId, one.title]), ["", "A new playlist"]];
  return html`
    <${Select} label="Playlist" name="playlist" value=${chosen} choose=${choose} options=${options} />
    ${!chosen && html`<${Field} label="Title" name="title" maxlength="200" required />`}`;
}
