// A stream plays some spans of a video back to back, so it has a clock of its own.

/** @typedef {{start: number, end: number}} Span */

/**
 * The stream's time for a time of the video. A time that is skipped gives the next span's start.
 * @param {Span[]} spans
 * @param {number} time
 */
export function playTime(spans, time) {
  return spans.reduce((sum, { start, end }) => sum + Math.max(0, Math.min(time, end) - start), 0);
}

/**
 * The video's time for a time of the stream.
 * @param {Span[]} spans
 * @param {number} played
 */
export function sourceTime(spans, played) {
  let left = played;
  for (const { start, end } of spans) {
    if (left < end - start) return start + left;
    left -= end - start;
  }
  return spans.at(-1)?.end ?? 0;
}

/**
 * The last of some ordered spans that has begun, or -1.
 * @param {Span[]} spans
 * @param {number} time
 */
export function latestAt(spans, time) {
  return spans.findLastIndex(({ start }) => start <= time + 0.01);
}
