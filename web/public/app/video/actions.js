// What can be done with a whole video.
import { html } from "../../vendor/preact.js";
import { askToMove } from "../admin/collections.js";
import { askForDetails, askToClose, askToDelete, HoldButton } from "../admin/video_dialogs.js";
import { Button } from "../parts/button.js";
import { askToExport } from "../parts/exporting.js";
import { Select } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { link, relink, step } from "../route.js";
import { manages, may } from "../session.js";
import { SharingActions } from "../sharing/adding.js";
import { range } from "../wording.js";
import { rangesAt } from "./marking.js";

const FORMATS = Object.entries({
  mp4: "Video: MP4",
  webm: "Video: WebM",
  mkv: "Video: Matroska",
  mov: "Video: QuickTime",
  csv: "Outline: CSV",
  json: "Outline: JSON",
  vtt: "Outline: WebVTT chapters",
  otio: "Outline: OpenTimelineIO",
});

/**
 * @typedef {object} Watched
 * @property {Api.Video} video
 * @property {Api.Outline} outline
 * @property {import("../store.js").Store<number>} time
 * @property {import("./marking.js").Moment["marked"]} marked
 * @property {number} skim
 * @property {() => void} reload
 */

/** @param {Watched} watched */
export function VideoActions(watched) {
  const { video, outline, time, reload } = watched;
  async function copyLink() {
    step(relink({ t: time.value.toFixed(2) }));
    await navigator.clipboard.writeText(location.href);
    tell("Copied a link to this moment.");
  }
  return html`
    <${Button} icon="Search" href=${link("", { video: video.videoId })}>Search this video<//>
    <${Button} icon="Link" action=${copyLink}>Copy link<//>
    <${SharingActions} ...${watched} />
    ${
      outline.shots.some((shot) => may("export", shot)) &&
      html`<${Button} icon="Download" action=${() => askForPart(watched)}>Export<//>`
    }
    ${
      manages(video) &&
      html`
      <${Button} icon="Pencil" action=${() => askForDetails(video, reload)}>Edit the details<//>
      <${Button} icon="FolderTree" action=${() => askToMove(video, reload)}>Move<//>
      <${Button} icon="Lock" action=${() => askToClose(video, rangesAt(watched), reload)}>Close a range<//>
      <${HoldButton} video=${video} reload=${reload} />
      <${Button} icon="Trash2" label="Delete the video" action=${() => askToDelete(video)} />`
    }`;
}

/** @param {Watched} watched */
function askForPart(watched) {
  const { video, outline, skim } = watched;
  /** @type {Record<string, import("../api.js").Some<Api.Clip>>} */
  const parts = {};
  for (const [name, { start, end }] of Object.entries(rangesAt(watched, "whole"))) {
    parts[`${name}, ${range({ start, end })}`] =
      end < outline.duration ? { start, end } : { start };
  }
  if (skim > 1) parts[`The skim of level ${skim}`] = { skimLevel: skim };
  askToExport({
    title: "Export",
    name: video.name.replace(/\.\w+$/, ""),
    content: html`<div class="pairs">
        <${Select} label="Part" name="part" options=${Object.keys(parts).map((name) => [name, name])} />
        <${Select} label="Format" name="format" options=${FORMATS} />
      </div>
      <small>Shots that you may not export are left out.</small>`,
    wanted: (answers) => ({
      clip: { video: video.videoId, ...parts[answers.text("part")] },
      format: answers.text("format"),
    }),
  });
}
