// The editor's changes that reach beyond one line.
import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { ask } from "../parts/dialog.js";
import { Field, Select } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { clock, counted } from "../wording.js";
import { trackName } from "./tracks.js";

/**
 * @param {Api.Video} video
 * @param {() => void} reload
 */
export function askToReplace({ videoId }, reload) {
  const places = [
    [videoId, "This video"],
    ["", "Every video that I manage"],
  ];
  ask({
    title: "Replace a term",
    verb: "Find",
    content: html`<div class="pairs">
        <${Field} label="Term" name="term" required maxlength="100" dir="auto"
          hint="Whole words, in any letter case." />
        <${Field} label="Replacement" name="replacement" required maxlength="100" dir="auto" />
      </div>
      <${Select} label="In" name="video" options=${places} />`,
    async submit(answers) {
      const [video, term, replacement] = ["video", "term", "replacement"].map((name) =>
        answers.text(name),
      );
      const found = await call("Editor.ReplaceTerm", { video, term, replacement, dryRun: true });
      if (!found.places) throw new Error(`No line has “${term}” to replace.`);
      confirmReplacement({ video, term, replacement }, found, reload);
    },
  });
}

/**
 * @param {{video: string, term: string, replacement: string}} request
 * @param {Api.ReplaceTermResponse} found
 * @param {() => void} reload
 */
function confirmReplacement(request, found, reload) {
  /** @param {Api.ReplaceTermResponse} counts */
  const where = ({ places, videos }) =>
    `${counted(places, "place")} of ${counted(videos, "video")}`;
  ask({
    title: `Replace it in ${where(found)}?`,
    verb: "Replace",
    content: html`<ol class="replacements" tabindex="0" aria-label="The first lines">
      ${found.examples.map(
        ({ video, edit }) => html`<li>
        <small>${video} · ${clock(edit?.before?.start ?? 0)}</small>
        <del dir="auto">${edit?.before?.text}</del><ins dir="auto">${edit?.after?.text}</ins>
      </li>`,
      )}
    </ol>`,
    async submit() {
      tell(`Replaced it in ${where(await call("Editor.ReplaceTerm", request))}.`);
      reload();
    },
  });
}

/**
 * @param {Api.Video} video
 * @param {{key: string, language: string}} track
 * @param {() => void} reload
 */
export function askToRemoveTrack({ videoId }, track, reload) {
  const later = track.key.startsWith("added")
    ? "To have it back, add the file again."
    : "It is not mined again unless you restore it.";
  ask({
    title: "Remove this track?",
    verb: "Remove",
    look: "danger",
    content: html`<p>“${trackName(track)}” leaves captions, transcripts and search. ${later}</p>`,
    async submit() {
      await call("Editor.RemoveTrack", { video: videoId, track: track.key });
      tell("Removed the track.");
      reload();
    },
  });
}

/**
 * @param {Api.Video} video
 * @param {string[]} keys
 * @param {() => void} reload
 */
export function askToRestore({ videoId }, keys, reload) {
  ask({
    title: "Restore a track",
    verb: "Restore",
    look: "danger",
    content: html`<p>It is mined again, and all its edits are given up.</p>
      <${Select} label="Track" name="track" options=${keys.map((key) => [key, trackName({ key })])} />`,
    async submit(answers) {
      await call("Editor.RestoreTrack", { video: videoId, track: answers.text("track") });
      tell("It is being mined again. Reload the page in a while.");
      reload();
    },
  });
}
