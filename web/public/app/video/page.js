import { html, useEffect, useLayoutEffect, useMemo, useState } from "../../vendor/preact.js";
import { askForMask } from "../admin/mask_dialogs.js";
import { askForLanguage } from "../admin/speech_dialogs.js";
import { askForSubtitles } from "../admin/video_dialogs.js";
import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { Button, Tabs } from "../parts/button.js";
import { showKeys } from "../parts/keys.js";
import { Heading, loaded } from "../parts/states.js";
import { here } from "../places.js";
import { relink, route } from "../route.js";
import { manages, may } from "../session.js";
import { counted, inUtc } from "../wording.js";
import { VideoActions } from "./actions.js";
import { ChapterBar, ChapterList, useChapters } from "./chapters.js";
import { CurrentShot } from "./current_shot.js";
import { Editor } from "./editor.js";
import { StateWarning } from "./list.js";
import { Marking } from "./marking.js";
import { BoxList, BoxOverlay, useBoxes } from "./masks.js";
import { Outline } from "./outline.js";
import { Playback } from "./playback.js";
import { Player } from "./player.js";
import { changeSkim, Skims, skimOf } from "./skims.js";
import { Legend } from "./timeline.js";
import { SaveTranscript } from "./tracks.js";
import { Transcript } from "./transcript.js";

const HEAD_START_MILLISECONDS = 3000;

/** @param {{videoId: string}} props */
export function VideoPage({ videoId }) {
  const found = useLoad((signal) => call("Library.GetVideo", { video: videoId }, signal), []);
  return html`<div class="page wide">
    ${loaded(found, (parts) => html`<${Video} ...${parts} reload=${found.reload} />`)}
  </div>`;
}

/** @param {{video: Api.Video, outline: Api.Outline, reload: () => void}} props */
function Video({ video, outline, reload }) {
  const { params } = route.use();
  const [linkedTime, skim] = [Math.max(0, Number(params.get("t")) || 0), skimOf(params)];
  const place = here();
  const wanted = place.time ?? (params.has("t") ? linkedTime : undefined);
  const playback = useMemo(() => new Playback(video.videoId, wanted), []);
  useLayoutEffect(() => {
    if (wanted !== undefined && Math.abs(wanted - playback.time.value) > 1) playback.seek(wanted);
  }, [linkedTime]);
  const previewed = outline.shots.some((shot) => may("preview", shot));
  useLayoutEffect(() => {
    const note = () => Object.assign(place, { time: playback.time.value });
    note();
    return playback.time.listen(note);
  }, [place]);
  const words = useLoad(
    async (signal) =>
      previewed
        ? call("Words.GetTranscript", { video: video.videoId }, signal)
        : { tracks: [], restorable: [] },
    [outline],
  );
  const chapters = useChapters(video, previewed && words.value);

  // The outline's pictures wait for the first frame, with which they would share the server.
  const [pictured, setPictured] = useState(!outline.shots.some((shot) => may("play", shot)));
  useEffect(() => void setTimeout(setPictured, HEAD_START_MILLISECONDS, true), []);

  /** @param {number} time Shown even if the skim would skip it. */
  function show(time) {
    const skipped = !playback.spans.value.some(({ start, end }) => start <= time && time < end);
    playback.seek(time);
    if (skipped) changeSkim(1);
  }

  const reading = params.get("tab") === "transcript";
  const masking = params.get("tab") === "masks" && manages(video);
  const editing = params.get("tab") === "editor" && manages(video);
  const outlining = !(reading || masking || editing);
  const boxes = useBoxes(video, playback.time, masking);
  const ofBoxes = { video, found: boxes.value, reload: boxes.reload };
  const tabs = [
    { name: "Outline", href: relink({ tab: "" }), current: outlining },
    { name: "Transcript", href: relink({ tab: "transcript" }), current: reading },
  ];
  if (manages(video))
    tabs.push(
      { name: "Editor", href: relink({ tab: "editor" }), current: editing },
      { name: "Masks", href: relink({ tab: "masks" }), current: masking },
    );
  /** @param {{start: number, end: number}} span */
  const mute = (span) =>
    askForMask("Mute words", { mask: { video: video.videoId, ...span }, what: ["sound"] });
  const facts = [
    video.title && video.name,
    video.collection,
    video.channel,
    inUtc(video.airTime),
    counted(outline.scenes.length, "scene"),
    counted(video.shots, "shot"),
  ];
  const shared = { outline, time: playback.time, marked: playback.marked, skim, show };
  const tracks = words.value?.tracks;
  const chapterBar = html`<${ChapterBar} chapters=${chapters} duration=${outline.duration} ...${shared} />`;
  return html`<div class="stack">
    <${Heading} title=${video.title || video.name}
      note=${html`${facts.filter(Boolean).join(" · ")} <${StateWarning} video=${video} />`}>
      <${VideoActions} video=${video} reload=${reload} ...${shared} />
    <//>
    <div class="watching" onLoadedDataCapture=${() => setPictured(true)}>
      <div class="stack">
        <${Player} playback=${playback} tracks=${tracks} chapterBar=${chapterBar} reload=${reload} ...${shared}>
          ${masking && boxes.value && html`<${BoxOverlay} ...${ofBoxes} ...${shared} />`}
        <//>
        <div class="row under-player">
          <${Legend} outline=${outline} />
          <${Marking} playback=${playback} duration=${outline.duration} />
          <${Button} look="quiet" action=${showKeys}>Keys<//>
        </div>
        <${Skims} ...${shared} />
        <${CurrentShot} video=${video} reload=${reload} ...${shared} />
      </div>
      <section class="panel contents" aria-label="Contents">
        <${Tabs} label="Contents" links=${tabs} />
        ${outlining && html`<${ChapterList} video=${video} chapters=${chapters} ...${shared} />`}
        ${outlining && html`<${Outline} pictured=${pictured} ...${shared} />`}
        ${reading && loaded(words, () => html`<${Transcript} tracks=${tracks} mute=${manages(video) && mute} ...${shared} />`)}
        ${editing && loaded(words, (found) => html`<${Editor} video=${video} reload=${words.reload} ...${found} ...${shared} />`)}
        ${masking && loaded(boxes, () => html`<${BoxList} ...${ofBoxes} ...${shared} />`)}
        ${
          reading &&
          html`<div class="row word-actions">
          ${outline.shots.some((shot) => may("export", shot)) && html`<${SaveTranscript} video=${video} tracks=${tracks ?? []} />`}
          ${manages(video) && html`<${Button} icon="Plus" action=${() => askForSubtitles(video, reload)}>Add subtitles<//>`}
          ${manages(video) && html`<${Button} action=${() => askForLanguage(video)}>Language of the speech<//>`}
        </div>`
        }
      </section>
    </div>
  </div>`;
}
