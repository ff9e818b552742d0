// What an administrator or a manager can change about videos.
import { html } from "../../vendor/preact.js";
import { base64, call } from "../api.js";
import { Button } from "../parts/button.js";
import { ask, openDialog } from "../parts/dialog.js";
import { Checks, Field, Select } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { RangeFields, rangeOf } from "../parts/range_fields.js";
import { go, link } from "../route.js";
import { counted } from "../wording.js";
import { DryRunForm } from "./dry_run.js";

const DATE_ORDERS = Object.entries({ "": "Not stated", dmy: "Day first", mdy: "Month first" });
const UNKNOWN_ROWS = Object.entries({ "": "Stops the import", skip: "Is skipped" });
const LIFTING_ROWS = Object.entries({ "": "Stops the import", lift: "Is made" });

/**
 * @param {Api.Video} video
 * @param {() => void} reload
 */
export function askForDetails(video, reload) {
  ask({
    title: "Edit the details",
    verb: "Save",
    content: html`<${Field} label="Title" name="title" value=${video.title} />
      <${Field} label="Channel" name="channel" value=${video.channel} />
      <${Field} label="Air time, in UTC" name="aired" type="datetime-local" step="any"
        value=${video.airTime?.slice(0, 19)} />`,
    async submit(answers) {
      const airTime = answers.timestamp("aired");
      await call("Metadata.SetMetadata", {
        video: video.videoId,
        title: answers.text("title"),
        channel: answers.text("channel"),
        ...(airTime ? { airTime } : { clearAirTime: true }),
      });
      reload();
    },
  });
}

/** @param {{video: Api.Video, reload: () => void}} props */
export function HoldButton({ video, reload }) {
  const held = video.state === "held";
  const change = held ? "Curation.ReleaseVideo" : "Curation.HoldVideo";
  return html`<${Button} icon=${held ? "Eye" : "EyeOff"}
    action=${() => call(change, { video: video.videoId }).then(reload)}>${held ? "Release" : "Hold"}<//>`;
}

/**
 * @param {Api.Video} video
 * @param {Record<string, Api.Span>} parts The ranges to offer.
 * @param {() => void} reload
 */
export async function askToClose(video, parts, reload) {
  const { roles } = await call("Admin.GetPolicy", {});
  /** @type {import("./dry_run.js").Changer} */
  const change = (answers, dryRun) => {
    const rule = {
      deny: { video: video.videoId, ...rangeOf(answers) },
      roles: answers.all("roles"),
    };
    return call("Admin.AddRule", { rule, dryRun });
  };
  openDialog(
    "Close a range",
    html`<${DryRunForm} change=${change} saved=${reload}>
    <${RangeFields} parts=${parts} />
    <${Checks} label="For the roles" name="roles" options=${roles.map(({ name }) => name)} />
  <//>`,
  );
}

/** @param {Api.Video} video */
export function askToDelete(video) {
  ask({
    title: "Delete this video?",
    verb: "Delete",
    look: "danger",
    content: html`<p>“${video.name}” leaves the library, with everything that was mined from it.</p>`,
    async submit() {
      await call("Curation.DeleteVideo", { video: video.videoId });
      go(link("videos"));
    },
  });
}

export function askToImport() {
  ask({
    title: "Import details from a spreadsheet",
    verb: "Import",
    content: html`<${Field} label="CSV file" name="file" type="file" accept=".csv,.tsv,.txt" required
        hint="A column “video” of file names, and any of “title”, “collection”, “channel” and “air time”." />
      <div class="pairs">
        <${Select} label="Dates such as 01/02/2030" name="order" options=${DATE_ORDERS} />
        <${Field} label="Time zone" name="zone" placeholder="UTC" hint="Such as Europe/Paris." />
        <${Field} label="Encoding" name="encoding" hint="Seldom needed. Such as cp1251." />
        <${Select} label="A row of an unknown video" name="skip" options=${UNKNOWN_ROWS} />
        <${Select} label="A move that lifts a deny" name="lift" options=${LIFTING_ROWS} />
      </div>`,
    async submit(answers) {
      const file = answers.file("file");
      const { videos, ignoredColumns, unknownVideos, assumedEncoding } = await call(
        "Metadata.ImportMetadata",
        {
          content: await base64(file),
          fileName: file.name,
          dateOrder: answers.given("order"),
          timeZone: answers.given("zone"),
          encoding: answers.given("encoding"),
          skipUnknown: !!answers.given("skip"),
          liftDenies: !!answers.given("lift"),
        },
      );
      const outcome = [
        `Imported the details of ${counted(videos.length, "video")}.`,
        unknownVideos.length && `Skipped ${counted(unknownVideos.length, "unknown video")}.`,
        ignoredColumns.length && `Columns not read: ${ignoredColumns.join(", ")}.`,
        assumedEncoding && `The file was read as ${assumedEncoding}: check any accented letters.`,
      ];
      tell(outcome.filter(Boolean).join(" "));
    },
  });
}

/**
 * @param {Api.Video} video
 * @param {() => void} reload
 */
export function askForSubtitles(video, reload) {
  ask({
    title: "Add subtitles",
    verb: "Add",
    content: html`<${Field} label="Subtitle file" name="file" type="file" accept=".srt,.vtt,.ass,.ssa"
      required hint="SRT, WebVTT or ASS. A name such as lecture.de.srt states the language." />`,
    async submit(answers) {
      const file = answers.file("file");
      const request = { video: video.videoId, name: file.name, content: await base64(file) };
      tell(`Added ${counted((await call("Words.AddSubtitles", request)).lines, "line")}.`);
      reload();
    },
  });
}
