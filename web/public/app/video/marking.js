// A range that is marked in the player. Every form that asks for one then begins with it.
import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { useKeys } from "../parts/keys.js";
import { exactClock } from "../wording.js";
import { latestAt } from "./reel.js";

/** @typedef {import("./reel.js").Span} Span */
/** @typedef {{outline: Api.Outline, time: import("../store.js").Store<number>, marked: import("../store.js").Store<Span | undefined>}} Moment */

/**
 * The ranges to offer, by name. The marked one comes first.
 * @param {Moment} moment
 * @param {"part" | "whole"} [next] What comes after it.
 * @returns {Record<string, Span>}
 */
export function rangesAt({ outline, time, marked }, next = "part") {
  const [shot, scene] = [outline.shots, outline.scenes].map(
    (spans) => spans[Math.max(0, latestAt(spans, time.value))],
  );
  const whole = { "The whole video": { start: 0, end: outline.duration } };
  return {
    ...(marked.value && { "The marked range": marked.value }),
    ...(next === "whole" && whole),
    "This shot": shot,
    "This scene": scene,
    ...whole,
  };
}

/** @param {{playback: import("./playback.js").Playback, duration: number}} props */
export function Marking({ playback, duration }) {
  const marked = playback.marked.use();
  function markStart() {
    const [start, end = 0] = [playback.exactTime(), playback.marked.value?.end];
    if (start < duration) playback.marked.set({ start, end: end > start ? end : duration });
  }
  function markEnd() {
    const [end, start = 0] = [playback.exactTime(), playback.marked.value?.start];
    if (end > 0) playback.marked.set({ start: start < end ? start : 0, end });
  }
  useKeys({ i: markStart, o: markEnd });
  return html`<div class="row marking" role="group" aria-label="Range">
    <span role="status">${marked && `Marked ${exactClock(marked.start)}–${exactClock(marked.end)}`}</span>
    ${marked && html`<${Button} look="quiet" icon="X" label="Forget the range" action=${() => playback.marked.set(undefined)} />`}
    <${Button} look="quiet" aria-keyshortcuts="I" action=${markStart}>Mark start <kbd aria-hidden="true">I</kbd><//>
    <${Button} look="quiet" aria-keyshortcuts="O" action=${markEnd}>Mark end <kbd aria-hidden="true">O</kbd><//>
  </div>`;
}
