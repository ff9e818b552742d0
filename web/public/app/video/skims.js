import { html } from "../../vendor/preact.js";
import { relink, step } from "../route.js";
import { clock, counted } from "../wording.js";

const LEVELS = ["All shots", "Groups", "Scenes", "Clustered scenes"];

/** @param {number} level */
function bounded(level) {
  return Math.min(LEVELS.length, Math.max(1, Math.round(level) || 1));
}

/** @param {number} level */
function describe(level) {
  const parts = LEVELS[level - 1].toLowerCase();
  return level === 1 ? "Play everything" : `Skim: play only the shots that stand for the ${parts}`;
}

/** @param {URLSearchParams} params */
export function skimOf(params) {
  return bounded(Number(params.get("skim")));
}

/** @param {number} level */
export function changeSkim(level) {
  step(relink({ skim: bounded(level) === 1 ? "" : bounded(level) }));
}

/** @param {{outline: Api.Outline, skim: number}} props */
export function Skims({ outline, skim }) {
  return html`<div class="skims" role="group" aria-label="Skim level">
    ${outline.skims.map(({ level, shots }) => {
      const seconds = shots.reduce(
        (sum, i) => sum + outline.shots[i].end - outline.shots[i].start,
        0,
      );
      return html`<button aria-pressed=${level === skim} title=${describe(level)}
        onClick=${() => changeSkim(level)}>
        <b>${level}</b>${" "}<strong class="line">${LEVELS[level - 1]}</strong>${" "}
        <small class="line">${counted(shots.length, "shot")} · ${clock(seconds)}</small>
      </button>`;
    })}
  </div>`;
}
