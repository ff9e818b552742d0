// Says why there is a jump in the picture, or a hole in a list.
import { html } from "../../vendor/preact.js";
import { Icon } from "../parts/icon.js";
import { range } from "../wording.js";
import { gapsBetween } from "./reel.js";

/** @typedef {import("./reel.js").Span} Span */

const TOLD_SECONDS = 4;

/** @param {Span} gap */
function words(gap) {
  return html`<${Icon} name="Lock" />${range(gap)} is not open to you`;
}

/**
 * A list's items, with a row wherever time is withheld before, between or after them.
 * @param {Span[]} spans Of the items, in order.
 * @param {Span[]} gaps
 * @param {unknown[]} items
 * @param {string} tag Of a row.
 */
export function withGaps(spans, gaps, items, tag = "li") {
  const rows = [...items];
  for (const gap of gaps.toReversed()) {
    const place = spans.findLastIndex(({ start }) => start < gap.start) + 1;
    rows.splice(place, 0, html`<${tag} key="gap ${gap.start}" class="withheld">${words(gap)}<//>`);
  }
  return rows;
}

/** @param {{playback: import("./playback.js").Playback, duration: number}} props */
export function Skipped({ playback, duration }) {
  const spans = playback.spans.use();
  const gaps = spans.length ? gapsBetween(spans, duration) : [];
  const gap = playback.time.usePart((now) =>
    gaps.findLast(({ start, end }) => start - 0.1 <= now && now < end + TOLD_SECONDS),
  );
  return html`<div role="status">${gap && html`<p class="withheld skip-note">${words(gap)}</p>`}</div>`;
}
