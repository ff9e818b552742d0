import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { Picture } from "../parts/picture.js";
import { ShotActions, ShotCard } from "../parts/shot.js";
import { go, momentLink, relink } from "../route.js";
import { clock, conceptName, counted } from "../wording.js";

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
  const told = match.reasons.flatMap((reason) => {
    if (reason.kind === "clip") return `Your clip starts at ${clock(reason.moment ?? 0)}`;
    if (!reason.trackKind) return [];
    return html`<span>${reason.trackKind === "slide" && "On screen: "}<q dir="auto">${marked(reason)}</q></span>`;
  });
  for (const shot of match.followedBy) {
    told.push(html`<a class="sequel" href=${momentLink(shot.videoId, shot.start)}>
      <${Picture} shot=${shot} />Then ${conceptName(shot.concept)}, at ${clock(shot.start)}
    </a>`);
  }
  if (match.groupSize > 1) told.push(`Best of ${counted(match.groupSize, "shot")}`);
  return told.map((reason) => html`<p class="reason">${reason}</p>`);
}

/** @param {Api.HitReason} reason Its marks count code points, and a string's indices do not. */
function marked({ text, marks }) {
  const [points, cuts] = [[...text], [0, ...marks.flatMap(({ start, end }) => [start, end])]];
  return cuts.map((cut, index) => {
    const piece = points.slice(cut, cuts[index + 1]).join("");
    return index % 2 ? html`<mark>${piece}</mark>` : piece;
  });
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
