import { html, useMemo, useState } from "../../vendor/preact.js";
import { Picture } from "../parts/picture.js";
import { EventName } from "../parts/shot.js";
import { clock, EVENTS } from "../wording.js";
import { gapsBetween, latestAt } from "./reel.js";

/**
 * The event colour bar, with the position bar over it and what the skim plays under it.
 * @param {object} props
 * @param {import("./playback.js").Playback} props.playback
 * @param {Api.Outline} props.outline
 * @param {() => void} props.onMoved
 */
export function Timeline({ playback, outline, onMoved }) {
  const [dragged, setDragged] = useState(/** @type {number | undefined} */ (undefined));
  const [pointed, setPointed] = useState(/** @type {number | undefined} */ (undefined));
  const [time, spans] = [playback.time.use(), playback.spans.use()];
  const marked = playback.marked.use();
  const { duration, shots } = outline;
  const share = (/** @type {number} */ seconds) => `${(100 * seconds) / duration}%`;
  /** @param {import("./reel.js").Span} span */
  const place = ({ start, end }) => ({ left: share(start), width: share(end - start) });
  const bars = useMemo(
    () => html`
      <div class="event-bar">
        ${eventRuns(outline).map((run) => html`<span data-event=${run.event} style=${place(run)} />`)}
      </div>
      <div class="skim-bar">${spans.map((span) => html`<span style=${place(span)} />`)}</div>`,
    [outline, spans],
  );
  /** @param {{currentTarget: HTMLInputElement}} event */
  function onChange({ currentTarget }) {
    playback.seek(currentTarget.valueAsNumber);
    setDragged(undefined);
    onMoved();
  }
  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  function onPointerMove({ offsetX, currentTarget }) {
    setPointed(Math.min(1, Math.max(0, offsetX / currentTarget.clientWidth)) * duration);
  }
  const [position, peeked] = [dragged ?? time, dragged ?? pointed];
  const shot = peeked === undefined ? undefined : shots[latestAt(shots, peeked)];
  return html`<div class="timeline">
    ${bars}
    ${marked && html`<span class="marked" style=${place(marked)} />`}
    <input type="range" aria-label="Position" min="0" max=${duration} step="any" value=${position}
      aria-valuetext=${clock(position)} onChange=${onChange}
      onInput=${(/** @type {{target: HTMLInputElement}} */ { target }) => setDragged(target.valueAsNumber)}
      onPointerMove=${onPointerMove} onPointerLeave=${() => setPointed(undefined)} />
    <span class="playhead" style=${{ left: share(position) }} />
    ${
      peeked !== undefined &&
      html`<div class="peek" style=${{ "--at": share(peeked) }}>
      ${
        shot && peeked <= shot.end
          ? html`<${Picture} shot=${shot} eager />${clock(peeked)} · ${EVENTS[shot.event]}`
          : `${clock(peeked)} · Not open to you`
      }
    </div>`
    }
  </div>`;
}

/** @param {{outline: Api.Outline}} props */
export function Legend({ outline: { shots, duration } }) {
  const events = Object.keys(EVENTS).filter((event) => shots.some((shot) => shot.event === event));
  return html`<ul class="row legend" aria-label="Colours of the bar">
    ${events.map((event) => html`<li><${EventName} event=${event} /></li>`)}
    ${gapsBetween(shots, duration).length > 0 && html`<li class="event striped">Not open to you</li>`}
    <li class="event played">What plays</li>
  </ul>`;
}

/**
 * Each scene, in as many pieces as hidden shots and pins cut it into.
 * @param {Api.Outline} outline
 */
function eventRuns({ scenes, shots }) {
  return scenes.flatMap((scene) => {
    /** @type {{start: number, end: number, event: string}[]} */
    const runs = [];
    for (const { start, end, event } of scene.shots.map((index) => shots[index])) {
      const last = runs.at(-1);
      if (last?.event === event && start - last.end < 0.01) last.end = end;
      else runs.push({ start, end, event });
    }
    return runs;
  });
}
