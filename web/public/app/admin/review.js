import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad, usePages } from "../loading.js";
import { Button, More } from "../parts/button.js";
import { ShotCard } from "../parts/shot.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, momentLink } from "../route.js";
import { clock, conceptName, conceptTrail, counted, dateAndTime } from "../wording.js";
import { pin } from "./shot_dialogs.js";

export function Review() {
  const queue = usePages(
    (pageToken, signal) => call("Admin.ListReviewQueue", { pageSize: 24, pageToken }, signal),
    [],
  );
  const pins = usePages(
    (pageToken, signal) => call("Curation.ListPins", { pageSize: 50, pageToken }, signal),
    [],
  );
  const videos = useLoad((signal) => call("Library.ListVideos", { state: "held" }, signal), []);
  const held = videos.value?.videos ?? [];
  function reload() {
    queue.reload();
    pins.reload();
  }
  const total = queue.value?.[0].total;
  return html`
    <${Heading} title="Review"
      note=${!!total && `${counted(total, "shot")} may show what a deny names. Each stays closed until you answer No.`} />
    ${held.length > 0 && heldTable(held, videos.reload)}
    ${loaded(
      queue,
      (pages) =>
        total
          ? html`<ul class="cards" aria-label="Doubtful shots">
            ${pages.flatMap((page) => page.doubts).map((doubt) => doubtCard(doubt, reload))}
          </ul><${More} more=${queue.more} />`
          : html`<${Empty} icon="Check" title="Nothing waits for review">
            <p>A shot comes here when a deny closes it only because the detector is in doubt.</p>
          <//>`,
      "cards",
    )}
    ${loaded(
      pins,
      (pages) =>
        pages[0].pins.length > 0 &&
        html`<h2>Pins</h2>${pinTable(pages, reload)}<${More} more=${pins.more} />`,
    )}`;
}

/**
 * @param {Api.Doubt} doubt
 * @param {() => void} reload
 */
function doubtCard({ shot, doubted }, reload) {
  const shotId = shot?.shotId ?? "";
  /** @type {(labels: string[], absent: boolean) => Promise<void>} */
  const settle = async (labels, absent) => {
    for (const label of labels) await pin(shotId, label, absent);
    reload();
  };
  return html`<${ShotCard} key=${shotId} shot=${shot}>
    ${doubted.map(
      (label) => html`<div class="row doubt" role="group" aria-label=${conceptTrail(label)}>
      <strong class="line" title=${conceptTrail(label)}>${conceptName(label)}?</strong>
      <${Button} action=${() => settle([label], false)}>Yes<//>
      <${Button} action=${() => settle([label], true)}>No<//>
    </div>`,
    )}
    ${doubted.length > 1 && html`<${Button} action=${() => settle(doubted, true)}>None of these<//>`}
  <//>`;
}

/**
 * @param {Api.Video[]} videos
 * @param {() => void} reload
 */
function heldTable(videos, reload) {
  return table(
    "Held videos",
    videos,
    {
      "Held video": ({ videoId, name }) => html`<a href=${link(`videos/${videoId}`)}>${name}</a>`,
      Why: () => "It was added on hold, or replaced a file that had its own denies or pins.",
      Actions: ({ videoId }) => html`<${Button}
      action=${() => call("Curation.ReleaseVideo", { video: videoId }).then(reload)}>Release<//>`,
    },
    (video) => video.videoId,
  );
}

/**
 * @param {Api.ListPinsResponse[]} pages
 * @param {() => void} reload
 */
function pinTable(pages, reload) {
  return table(
    "Pins",
    pages.flatMap((page) => page.pins),
    {
      Video: ({ video, videoName, start }) =>
        html`<a href=${momentLink(video, start)}>${videoName || video}</a>`,
      Range: ({ start, end }) => `${clock(start)}–${end === undefined ? "end" : clock(end)}`,
      Says: ({ concept, event, absent }) =>
        `${conceptTrail(concept ?? event ?? "")} is ${absent ? "absent" : "present"}`,
      By: ({ author }) => author,
      Added: ({ added }) => html`<time>${dateAndTime(added)}</time>`,
      Actions: ({ pinId }) => html`<${Button} look="quiet" icon="Trash2" label="Remove the pin"
      action=${() => call("Curation.RemovePin", { pinId }).then(reload)} />`,
    },
    (one) => one.pinId,
  );
}
