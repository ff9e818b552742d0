import { html, useMemo } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { Picture } from "../parts/picture.js";
import { ShotActions, ShotCard } from "../parts/shot.js";
import { go, momentLink, relink } from "../route.js";
import { clock, conceptName, conceptTrail, counted } from "../wording.js";

/** @type {Record<string, (reason: Api.HitReason) => unknown>} Of an example, the heading tells. */
const REASONS = {
  picture: () => "The picture fits your words",
  feedback: () => "Fits your marks",
  concept: ({ text }) => html`Filed under <mark>${conceptTrail(text)}</mark>`,
  title: () => "In the video's title",
  clip: ({ moment = 0 }) => `Your clip starts at ${clock(moment)}`,
  words: quotation,
  meaning: quotation,
};

/** @typedef {Api.SearchResponse & {params: URLSearchParams}} Page */

/** @param {{pages: Page[], judged: boolean}} props */
export function Hits({ pages, judged }) {
  return html`<ul class="cards" aria-label="Shots">
    ${pages.map((page) => html`<${HitsOfPage} page=${page} judged=${judged} />`)}
  </ul>`;
}

/** @param {{page: Page, judged: boolean}} props Another page does not draw this one again. */
function HitsOfPage({ page, judged }) {
  /** @type {(shot: Api.Shot, match?: Api.HitMatch) => unknown} */
  const card = (
    shot,
    match,
  ) => html`<${ShotCard} key=${shot.shotId} shot=${shot} moment=${match?.moment}>
    ${match && html`<${Reasons} match=${match} />`}
    <div class="card-actions">
      <${ShotActions} shot=${shot} thread="search" said=${match?.said} />
      ${judged && html`<${Feedback} shotId=${shot.shotId} params=${page.params} />`}
    </div>
  <//>`;
  return useMemo(() => page.hits.map((shot, at) => card(shot, page.matches[at])), [page, judged]);
}

/** @param {{match: Api.HitMatch}} props */
function Reasons({ match }) {
  const told = match.reasons.map((reason) => REASONS[reason.kind]?.(reason)).filter(Boolean);
  for (const shot of match.followedBy) {
    told.push(html`<a class="sequel" href=${momentLink(shot.videoId, shot.start)}>
      <${Picture} shot=${shot} />Then ${conceptName(shot.concept)}, at ${clock(shot.start)}
    </a>`);
  }
  if (match.groupSize > 1) told.push(`Best of ${counted(match.groupSize, "shot")}`);
  return told.map((reason) => html`<p class="reason">${reason}</p>`);
}

/** @param {Api.HitReason} reason */
function quotation(reason) {
  const where = `${reason.trackKind === "slide" ? "On screen" : "Said"} at ${clock(reason.moment ?? 0)}: `;
  return html`${where}<q dir="auto">${marked(reason)}</q>`;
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
