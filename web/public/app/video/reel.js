// A stream plays some spans of a video back to back, so it has a clock of its own.

/** @typedef {{start: number, end: number}} Span */

const SHORTEST_GAP = 0.5; // seconds; the sound of a file may outlast its pictures by less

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

/**
 * The stretches of a video that lie between some ordered spans, or around them.
 * @param {Span[]} spans
 * @param {number} duration
 * @returns {Span[]}
 */
export function gapsBetween(spans, duration) {
  const starts = [0, ...spans.map(({ end }) => end)];
  return starts
    .map((start, place) => ({ start, end: spans[place]?.start ?? duration }))
    .filter(({ start, end }) => end - start >= SHORTEST_GAP);
}
