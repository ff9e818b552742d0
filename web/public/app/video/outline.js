import { html, useMemo } from "../../vendor/preact.js";
import { Picture } from "../parts/picture.js";
import { EventName } from "../parts/shot.js";
import { capitalised, clock, conceptName, range } from "../wording.js";
import { useFollowing } from "./following.js";
import { gapsBetween, latestAt } from "./reel.js";
import { withGaps } from "./withheld.js";

/** @type {Record<string, string>} */
const RELATIONS = { temporal: "Back and forth", spatial: "Alike" };

/**
 * @typedef {object} Shown
 * @property {Api.Outline} outline
 * @property {number} skim
 * @property {boolean} pictured
 * @property {(time: number) => void} show
 */

/**
 * Scenes, their groups, and their shots.
 * @param {Shown & {time: import("../store.js").Store<number>}} props
 */
export function Outline({ time, ...shown }) {
  const { outline, skim } = shown;
  const current = time.usePart((now) => latestAt(outline.shots, now));
  const panel = useFollowing(current);
  const skimmed = new Set(outline.skims.find(({ level }) => level === skim)?.shots);
  const gaps = useMemo(() => gapsBetween(outline.shots, outline.duration), [outline]);
  const scenes = outline.scenes.map(
    ({ shots }, index) => html`<${Scene} key=${index} index=${index} skimmed=${skimmed} gaps=${gaps}
      current=${shots.includes(current) ? current : -1} ...${shown} />`,
  );
  return html`<ol class="scroller outline" ref=${panel}>
    ${withGaps(
      outline.scenes,
      gaps.filter((gap) => !isInside(gap, outline.scenes)),
      scenes,
    )}
  </ol>`;
}

/**
 * @param {Span} gap
 * @param {Span[]} spans
 */
function isInside(gap, spans) {
  return spans.some(({ start, end }) => start < gap.start && gap.end < end);
}

/** @typedef {import("./reel.js").Span} Span */
/** @typedef {Shown & {index: number, gaps: Span[], current: number, skimmed: Set<number>}} SceneProps */

/** @param {SceneProps} props A long video has thousands of shots, so a cut draws few again. */
function Scene(props) {
  return useMemo(
    () => sceneItem(props),
    [props.outline, props.skim, props.pictured, props.current],
  );
}

/** @param {SceneProps} props */
function sceneItem({ outline, index, gaps, current, skimmed, pictured, show }) {
  /** @param {number} index */
  function shotButton(index) {
    const shot = outline.shots[index];
    const name = `${clock(shot.start)}, ${conceptName(shot.concept)}`;
    const stamp = html`<span class="stamp">${clock(shot.start)}</span>`;
    return html`<button key=${index} class=${skimmed.has(index) ? "" : "skipped"} title=${name}
      aria-label=${name} aria-current=${index === current} onClick=${() => show(shot.start)}>
      ${pictured ? html`<${Picture} shot=${shot}>${stamp}<//>` : html`<span class="frame">${stamp}</span>`}
    </button>`;
  }

  /** @param {number} index */
  function group(index) {
    const { shots, relation, start } = outline.groups[index];
    const until = Math.min(scene.end, outline.groups[index + 1]?.start ?? scene.end);
    const inner = gaps.filter((gap) => start < gap.start && gap.start < until);
    return html`<div class="group" role="group" aria-label="Group ${index + 1}">
      <small>Group ${index + 1}${shots.length > 1 && ` · ${RELATIONS[relation]}`}</small>
      ${withGaps(
        shots.map((shot) => outline.shots[shot]),
        inner,
        shots.map(shotButton),
        "p",
      )}
    </div>`;
  }

  const scene = outline.scenes[index];
  return html`<li data-event=${scene.event}>
    <div class="row">
      <h2>Scene ${index + 1}</h2><small>${range(scene)}</small><${EventName} event=${scene.event} />
    </div>
    <small>${[capitalised(scene.evidence), recurrence(outline, index)].filter(Boolean).join(" · ")}</small>
    ${scene.groups.map(group)}
  </li>`;
}

/**
 * @param {Api.Outline} outline
 * @param {number} scene
 */
function recurrence({ clusteredScenes }, scene) {
  const cluster = clusteredScenes.find(({ scenes }) => scenes.includes(scene))?.scenes ?? [];
  const others = cluster.filter((other) => other !== scene).map((other) => other + 1);
  return others.length ? `Clustered with scene ${others.join(", ")}` : "";
}
