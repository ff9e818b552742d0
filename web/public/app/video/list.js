import { html } from "../../vendor/preact.js";
import { call, viewed } from "../api.js";
import { usePages } from "../loading.js";
import { More } from "../parts/button.js";
import { CARD_WIDTH, Frame } from "../parts/picture.js";
import { Heading, loaded } from "../parts/states.js";
import { link } from "../route.js";
import { EmptyLibrary } from "../search/page.js";
import { clock, counted } from "../wording.js";

/** @type {Record<string, string>} */
const WARNINGS = { partial: "Partly damaged", held: "Held for review" };

export function VideoList() {
  const list = usePages(
    (pageToken, signal) => call("Library.ListVideos", { pageSize: 60, pageToken }, signal),
    [],
  );
  const videos = list.value?.flatMap((page) => page.videos) ?? [];
  const note = list.more ? "By name" : `${counted(videos.length, "video")}, by name`;
  return html`<div class="page wide stack loose">
    <${Heading} title="Videos" note=${videos.length > 0 && note} />
    ${loaded(
      list,
      () =>
        videos.length
          ? html`<ul class="cards">${videos.map(card)}</ul><${More} more=${list.more} />`
          : html`<${EmptyLibrary} />`,
      "cards",
    )}
  </div>`;
}

/** @param {Api.Video} video */
function card(video) {
  return html`<li class="card" key=${video.videoId}>
    <a href=${link(`videos/${video.videoId}`)}>
      <${Frame} src=${viewed(`/media/videos/${video.videoId}/poster.jpg`, { width: CARD_WIDTH })}>
        <span class="stamp">${clock(video.duration)}</span>
      <//>
      <strong class="line" dir="auto">${video.title || video.name}</strong>
    </a>
    <p class="facts line">
      ${[counted(video.shots, "shot"), video.collection, video.channel].filter(Boolean).join(" · ")}
      <${StateWarning} video=${video} />
    </p>
  </li>`;
}

/** @param {{video: Api.Video}} props */
export function StateWarning({ video }) {
  const warning = WARNINGS[video.state];
  return warning && html`<span class="badge warn" title=${video.damage}>${warning}</span>`;
}
