import { html } from "../../vendor/preact.js";
import { Picture } from "../parts/picture.js";
import { EventName } from "../parts/shot.js";
import { capitalised, clock, conceptName, range } from "../wording.js";
import { useFollowing } from "./following.js";
import { latestAt } from "./reel.js";

/** @type {Record<string, string>} */
const RELATIONS = { temporal: "Back and forth", spatial: "Alike" };

/**
 * Scenes, their groups, and their shots.
 * @param {object} props
 * @param {Api.Outline} props.outline
 * @param {import("../store.js").Store<number>} props.time
 * @param {number} props.skim
 * @param {boolean} props.pictured
 * @param {(time: number) => void} props.show
 */
export function Outline({ outline, time, skim, pictured, show }) {
  const current = time.usePart((now) => latestAt(outline.shots, now));
  const panel = useFollowing(current);
  const skimmed = new Set(outline.skims.find(({ level }) => level === skim)?.shots);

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
    const { shots, relation } = outline.groups[index];
    return html`<div class="group" role="group" aria-label="Group ${index + 1}">
      <small>Group ${index + 1}${shots.length > 1 && ` · ${RELATIONS[relation]}`}</small>
      ${shots.map(shotButton)}
    </div>`;
  }

  return html`<ol class="scroller outline" ref=${panel}>
    ${outline.scenes.map(
      (scene, index) => html`<li data-event=${scene.event}>
      <div class="row">
        <h2>Scene ${index + 1}</h2><small>${range(scene)}</small><${EventName} event=${scene.event} />
      </div>
      <small>${[capitalised(scene.evidence), recurrence(outline, index)].filter(Boolean).join(" · ")}</small>
      ${scene.groups.map(group)}
    </li>`,
    )}
  </ol>`;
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
