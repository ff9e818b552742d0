import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { ShotActions, ShotCard } from "../parts/shot.js";
import { go, relink } from "../route.js";
import { clock, counted } from "../wording.js";

/** @param {{pages: Api.SearchResponse[], params: URLSearchParams, judged: boolean}} props */
export function Hits({ pages, params, judged }) {
  return html`<ul class="cards" aria-label="Shots">
    ${pages.flatMap(({ hits, matches }) =>
      hits.map(
        (shot, index) => html`<${ShotCard} key=${shot.shotId} shot=${shot}
        moment=${matches[index]?.moment}>
        ${matches[index] && html`<${Reasons} match=${matches[index]} />`}
        <div class="card-actions">
          <${ShotActions} shot=${shot} thread="search" />
          ${judged && html`<${Feedback} shotId=${shot.shotId} params=${params} />`}
        </div>
      <//>`,
      ),
    )}
  </ul>`;
}

/**
 * Only those that the card does not show by itself.
 * @param {{match: Api.HitMatch}} props
 */
function Reasons({ match }) {
  const told = match.reasons.flatMap(({ kind, text, moment = 0 }) => {
    if (kind === "words") return html`<q dir="auto">${text}</q>`;
    if (kind === "clip") return `Your clip starts at ${clock(moment)}`;
    return kind === "title" ? `Title: ${text}` : [];
  });
  if (match.groupSize > 1) told.push(`Best of ${counted(match.groupSize, "shot")}`);
  return told.map((reason) => html`<p class="reason">${reason}</p>`);
}

/** @param {{shotId: string, params: URLSearchParams}} props */
function Feedback({ shotId, params }) {
  const others = params.getAll("right").filter((id) => id !== shotId);
  const isRight = params.getAll("right").includes(shotId);
  const markRight = () => go(relink({ right: isRight ? others : [...others, shotId] }));
  const markWrong = () => go(relink({ right: others, wrong: [...params.getAll("wrong"), shotId] }));
  return html`<span class="feedback">
    <${Button} look="quiet" icon="ThumbsUp" label="Right: rank such shots higher"
      aria-pressed=${isRight} action=${markRight} />
    <${Button} look="quiet" icon="ThumbsDown" label="Wrong: rank such shots lower" action=${markWrong} />
  </span>`;
}
