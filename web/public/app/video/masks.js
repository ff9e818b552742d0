// The boxes of a video's masks: over its picture, and as a list.
import { html, useState } from "../../vendor/preact.js";
import { askForBox, askForMask } from "../admin/mask_dialogs.js";
import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { capitalised, clock } from "../wording.js";

const WINDOW_SECONDS = 30;
const DRAWN_SECONDS = 2; // on either side of the present frame
const LEAST_SIDE = 0.01; // of the picture; a shorter drag is a click

/**
 * @typedef {import("../store.js").Store<number>} Time
 * @typedef {{video: Api.Video, found: Api.ListBoxesResponse, time: Time, reload: () => void}} Masking
 * @typedef {{left: number, top: number, right: number, bottom: number}} Edges
 */

/**
 * Those near the present time.
 * @param {Api.Video} video
 * @param {Time} time
 * @param {boolean} isWanted
 */
export function useBoxes({ videoId }, time, isWanted) {
  const start = time.usePart((now) => (isWanted ? now - (now % WINDOW_SECONDS) : 0));
  const request = { video: videoId, start, end: start + WINDOW_SECONDS };
  return useLoad(
    async (signal) => (isWanted ? call("Masks.ListBoxes", request, signal) : undefined),
    [start, isWanted],
  );
}

/**
 * Dragging draws a box. Dragging from inside a box stretches it.
 * @param {Masking} props
 */
export function BoxOverlay({ video, found, time, reload }) {
  const now = time.use();
  const [drag, setDrag] = useState(
    /** @type {{from: Edges, box: Edges} | undefined} */ (undefined),
  );
  const drawn = found.corrections.filter(({ clears }) => !clears);
  const shown = [
    ...found.tracks.flatMap(({ kind, boxes, clearedBy }) =>
      boxes.map((box) => ({ kind, box, look: clearedBy ? "cleared" : "detected" })),
    ),
    ...drawn.flatMap(({ kind, box }) => (box ? [{ kind, box, look: "drawn" }] : [])),
  ].filter(({ box }) => box.start <= now && now < (box.end ?? 0));

  /** @param {PointerEvent & {currentTarget: Element}} event */
  function pointOf({ currentTarget, clientX, clientY }) {
    const { x, y, width, height } = currentTarget.getBoundingClientRect();
    const [across, down] = [(clientX - x) / width, (clientY - y) / height].map((share) =>
      Math.min(Math.max(share, 0), 1),
    );
    return { left: across, top: down, right: across, bottom: down };
  }
  /** @param {PointerEvent & {currentTarget: Element, target: HTMLElement}} event */
  function onPointerDown(event) {
    event.currentTarget.parentElement?.querySelector("video")?.pause();
    event.currentTarget.setPointerCapture(event.pointerId);
    const from = shown[Number(event.target.dataset.place)]?.box ?? pointOf(event);
    setDrag({ from, box: from });
  }
  /** @param {PointerEvent & {currentTarget: Element}} event */
  const onPointerMove = (event) =>
    drag && setDrag({ ...drag, box: around(drag.from, pointOf(event)) });
  /** @param {PointerEvent & {currentTarget: Element}} event */
  function onPointerUp(event) {
    setDrag(undefined);
    if (!drag) return;
    const edges = around(drag.from, pointOf(event));
    if (Math.min(edges.right - edges.left, edges.bottom - edges.top) < LEAST_SIDE) return;
    const kind = shown.find(({ box }) => box === drag.from)?.kind ?? "faces";
    askForBox(video, near(now, edges), kind, reload);
  }
  return html`<div class="boxes" style=${{ "--shape": video.width / video.height }}
    onPointerDown=${onPointerDown} onPointerMove=${onPointerMove} onPointerUp=${onPointerUp}
    onPointerCancel=${() => setDrag(undefined)}>
    ${shown.map(({ box, look }, place) => html`<div class=${look} data-place=${place} style=${placed(box)} />`)}
    ${drag && html`<div class="drawn" style=${placed(drag.box)} />`}
  </div>`;
}

/** @param {Masking & {show: (time: number) => void}} props */
export function BoxList({ video, found, time, show, reload }) {
  const { videoId } = video;
  /** @param {Api.MaskTrack} track */
  const clear = ({ trackId }) => call("Masks.ClearTrack", { video: videoId, trackId }).then(reload);
  /** @param {Api.MaskCorrection} correction */
  const undo = ({ correctionId }) =>
    call("Masks.RemoveCorrection", { video: videoId, correctionId }).then(reload);
  /** @type {(name: string, box: Api.TimedBox | undefined, buttons: unknown) => unknown} */
  const row = (name, box, buttons) => html`<li class="row">
    <button onClick=${() => show(((box?.start ?? 0) + (box?.end ?? 0)) / 2)}>
      ${name} <small>${clock(box?.start ?? 0)} to ${clock(box?.end ?? 0)}</small>
    </button>
    ${buttons}
  </li>`;
  const middle = { left: 0.4, top: 0.4, right: 0.6, bottom: 0.6 };
  return html`<div class="scroller stack box-list">
    <p>${
      found.examined.length
        ? `Examined for ${found.examined.join(" and ")}. Detection can miss some, so watch it through.`
        : "It is examined for faces or text once a mask reaches it."
    } Drag on the picture to draw a box, or from a box to stretch it.</p>
    <small>Yellow boxes were detected, and blue ones drawn. A dashed one is cleared, and covers nothing.</small>
    <div class="row">
      <${Button} icon="Plus" action=${() => askForMask("Add a mask", { mask: { video: videoId }, what: ["faces"] })}>Add a mask<//>
      <${Button} action=${() => askForBox(video, near(time.value, middle), "faces", reload)}>Draw a box<//>
    </div>
    <ul aria-label="Boxes">
      ${found.corrections.map((one) =>
        row(
          `${capitalised(one.kind)}, ${one.clears ? "cleared" : "drawn"} by ${one.author}`,
          one.box,
          html`<${Button} look="quiet" action=${() => undo(one)}>Undo<//>`,
        ),
      )}
      ${found.tracks
        .filter(({ clearedBy }) => !clearedBy)
        .map((track) =>
          row(
            capitalised(track.kind),
            track.extent,
            html`<${Button} look="quiet" action=${() => track.extent && askForBox(video, track.extent, track.kind, reload)}>Stretch<//>
            <${Button} look="quiet" title="Uncover it, for everyone" action=${() => clear(track)}>Clear<//>`,
          ),
        )}
    </ul>
  </div>`;
}

/** @type {(now: number, edges: Edges) => Api.TimedBox} */
const near = (now, edges) => ({
  ...edges,
  start: Math.max(0, now - DRAWN_SECONDS),
  end: now + DRAWN_SECONDS,
});

/** @type {(one: Edges, other: Edges) => Edges} */
const around = (one, other) => ({
  left: Math.min(one.left, other.left),
  top: Math.min(one.top, other.top),
  right: Math.max(one.right, other.right),
  bottom: Math.max(one.bottom, other.bottom),
});

/** @param {Edges} edges */
function placed({ left, top, right, bottom }) {
  return { inset: [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ") };
}
