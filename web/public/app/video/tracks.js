// The tracks of a video's words: their names, and saving one.
import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { askToExport } from "../parts/exporting.js";
import { Select } from "../parts/form.js";
import { route } from "../route.js";

const FORMATS = Object.entries({ srt: "SRT", vtt: "WebVTT", txt: "Plain text" });

/** @param {string} tag As a file states it, so it may be no language at all. */
export function languageName(tag) {
  try {
    return new Intl.DisplayNames([], { type: "language" }).of(tag) ?? tag;
  } catch {
    return tag;
  }
}

/** @param {{key: string, language?: string}} track */
export function trackName({ key, language }) {
  const [origin, name] = key.split(/\/(.*)/);
  /** @type {Record<string, string>} */
  const source = { speech: "Recognised speech", slides: "Slides", inside: `Subtitles ${name}` };
  const parts = [language && languageName(language), source[origin] ?? name ?? "Subtitles"];
  return parts.filter(Boolean).join(" · ");
}

/**
 * @param {Api.WordTrack[]} tracks
 * @returns {[string, string][]}
 */
export function trackOptions(tracks) {
  return tracks.map((track) => [track.key, trackName(track)]);
}

/** @param {{video: Api.Video, tracks: Api.WordTrack[]}} props */
export function SaveTranscript({ video, tracks }) {
  const worded = tracks.filter(({ lines }) => lines.length);
  const action = () =>
    askToExport({
      title: "Save the transcript",
      name: video.name.replace(/\.\w+$/, ""),
      content: html`<div class="pairs">
          <${Select} label="Source" name="track" options=${trackOptions(worded)}
            value=${worded.find(({ key }) => key === route.value.params.get("track"))?.key} />
          <${Select} label="Format" name="format" options=${FORMATS} />
        </div>
        <small>It fits the video as you would export it. What you may not export is left out.</small>`,
      wanted: (answers) => ({
        transcript: { clip: { video: video.videoId }, track: answers.text("track") },
        format: answers.text("format"),
      }),
    });
  return (
    worded.length > 0 && html`<${Button} icon="Download" action=${action}>Save the transcript<//>`
  );
}
