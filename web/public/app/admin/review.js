import { html, useRef, useState } from "../../vendor/preact.js";
import { call, changes } from "../api.js";
import { useLoad, usePages } from "../loading.js";
import { Button, More } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, momentLink } from "../route.js";
import { clock, conceptTrail, counted, dateAndTime } from "../wording.js";
import { ReviewItem } from "./review_item.js";

export function Review() {
  const [round, setRound] = useState(0);
  const pins = usePages(
    (pageToken, signal) => call("Curation.ListPins", { pageSize: 50, pageToken }, signal),
    [round],
  );
  const videos = usePages(
    (pageToken, signal) => call("Library.ListVideos", { state: "held", pageToken }, signal),
    [],
  );
  const held = videos.value?.flatMap((page) => page.videos) ?? [];
  const restart = () => setRound((count) => count + 1);
  return html`
    <${Heading} title="Review"
      note="Each item may show what a deny names, and stays closed until you answer No. The most uncertain come first.">
      <${Button} action=${restart}>Show what is left<//>
    <//>
    ${loaded(videos, () => held.length > 0 && html`${heldTable(held, videos.reload)}<${More} more=${videos.more} />`)}
    <${Queue} key=${round} pinned=${pins.reload} />
    ${loaded(
      pins,
      (pages) =>
        pages[0].pins.length > 0 &&
        html`<h2>Pins</h2>${pinTable(pages, restart)}<${More} more=${pins.more} />`,
    )}`;
}

/**
 * A judged item keeps its place, so that no other moves under the pointer.
 * @param {{pinned: () => void}} props
 */
function Queue({ pinned }) {
  const queue = usePages(
    (pageToken, signal) => call("Review.ListReviewItems", { pageSize: 24, pageToken }, signal),
    [],
  );
  const [change, first] = [changes.use(), useRef(changes.value)];
  const left = useLoad(
    async (signal) =>
      change === first.current
        ? undefined
        : call("Review.ListReviewItems", { pageSize: 1 }, signal),
    [change],
  ).value;
  return loaded(
    queue,
    (pages) =>
      pages[0].total
        ? html`<p class="muted">${counted((left ?? pages[0]).total, "item")} to review</p>
          <ul class="cards review" aria-label="Doubtful items">
            ${pages
              .flatMap((page) => page.items)
              .map((item) => html`<${ReviewItem} item=${item} pinned=${pinned} />`)}
          </ul><${More} more=${queue.more} />`
        : html`<${Empty} icon="Check" title="Nothing waits for review">
          <p>A shot comes here when a deny closes it only because the detector is in doubt.</p>
        <//>`,
    "cards",
  );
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
      Why: () =>
        "Someone held it, or it would have escaped a deny or a pin by its name or its folder.",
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
      Says: says,
      By: ({ author }) => author,
      Added: ({ added }) => html`<time>${dateAndTime(added)}</time>`,
      Actions: (pin) => html`<${Button} look="quiet" icon="Trash2" label="Remove the pin"
      action=${() => askToRemove(pin, reload)} />`,
    },
    (one) => one.pinId,
  );
}

/** @param {Api.Pin} pin */
function says({ concept, event, absent }) {
  return `${conceptTrail(concept ?? event ?? "")} is ${absent ? "absent" : "present"}`;
}

/**
 * @param {Api.Pin} pin
 * @param {() => void} reload
 */
function askToRemove(pin, reload) {
  ask({
    title: "Remove this pin?",
    verb: "Remove",
    look: "danger",
    content: html`<p>It says of ${pin.videoName} that ${says(pin)}. The detector will decide
      again, which may open or close that time.</p>`,
    submit: () => call("Curation.RemovePin", { pinId: pin.pinId }).then(reload),
  });
}
