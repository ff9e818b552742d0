import { html } from "../../vendor/preact.js";
import { askToImport } from "../admin/video_dialogs.js";
import { call, changes, viewed } from "../api.js";
import { Button, More } from "../parts/button.js";
import { CollectionTree, collectionTrail, useCollections } from "../parts/collections.js";
import { Finder } from "../parts/form.js";
import { CARD_WIDTH, Frame } from "../parts/picture.js";
import { Side } from "../parts/side.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { useLongList } from "../places.js";
import { link, route } from "../route.js";
import { EmptyLibrary } from "../search/page.js";
import { actsAsManager } from "../session.js";
import { clock, counted } from "../wording.js";

/** @type {Record<string, string>} */
const WARNINGS = {
  partial: "Partly damaged",
  held: "Held for review",
  mining: "Words to come",
  failed: "Words failed",
};

export function VideoList() {
  const { params } = route.use();
  const [containing, collection] = ["name", "collection"].map((name) => params.get(name) ?? "");
  const collections = useCollections();
  const list = useLongList(
    (pageSize, pageToken, signal) =>
      call("Library.ListVideos", { containing, collection, pageSize, pageToken }, signal),
    60,
    [containing, collection, changes.use()],
  );
  const videos = list.value?.flatMap((page) => page.videos) ?? [];
  const none = containing
    ? html`<${Empty} icon="Search" title="No video has that in its name or title" />`
    : collection
      ? html`<${Empty} icon="FolderTree" title="This collection is empty" />`
      : html`<${EmptyLibrary} />`;
  const hasSide = !!collections.value?.length;
  return html`<div class="page wide ${hasSide ? "with-side" : ""}">
  ${hasSide && html`<${Side} label="Collections"><${CollectionTree} collections=${collections.value} counted /><//>`}
  <div class="stack loose" aria-busy=${list.busy}>
    <${Heading} title=${collectionTrail(collection) || "Videos"} note=${list.value ? `${counted(list.value[0].total, "video")}, by file name` : "\u00a0"}>
      <${Finder} label="Find by name or title" name="name" />
      ${
        actsAsManager() &&
        html`<${Button} action=${askToImport}>Import details<//>
          <${Button} icon="Upload" href=${link("admin/jobs", { collection })}>Upload<//>`
      }
    <//>
    ${loaded(
      list,
      () =>
        videos.length
          ? html`<ul class="cards">${videos.map(card)}</ul><${More} more=${list.more} endless />`
          : none,
      "cards",
    )}
  </div></div>`;
}

/** @param {Api.Video} video */
function card(video) {
  return html`<li class="card" key=${video.videoId}>
    <a href=${link(`videos/${video.videoId}`)} title=${[video.title, video.name].join("\n").trim()}>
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
  const warning = WARNINGS[video.state] ?? WARNINGS[video.readiness];
  return warning && html`<span class="badge warn" title=${video.damage}>${warning}</span>`;
}
