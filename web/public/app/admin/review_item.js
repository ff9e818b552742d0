// One item of the review queue: the frames that raised doubt, and the answers to it.
import { html, useRef, useState } from "../../vendor/preact.js";
import { call } from "../api.js";
import { Button } from "../parts/button.js";
import { thumbnail } from "../parts/picture.js";
import { momentLink } from "../route.js";
import { clock, conceptName, conceptTrail, counted, range } from "../wording.js";

const FRAME_WIDTH = 560;

/** @typedef {{labels: string[], absent: boolean, pinIds: Api.JudgeReviewItemResponse["pinIds"]}} Judgement */

/** @param {{item: Api.ReviewItem, pinned: () => void}} props */
export function ReviewItem({ item, pinned }) {
  const { videoId, start, end, questions } = item;
  const [judgements, setJudgements] = useState(/** @type {Judgement[]} */ ([]));
  const isSaving = useRef(false);
  /** @param {string} label */
  const answerTo = (label) => judgements.find(({ labels }) => labels.includes(label));
  const open = questions.map(({ label }) => label).filter((label) => !answerTo(label));

  /** @param {() => Promise<Judgement[]>} change One at a time: a second click does nothing. */
  async function save(change) {
    if (isSaving.current) return;
    isSaving.current = true;
    try {
      setJudgements(await change());
    } finally {
      isSaving.current = false;
      pinned();
    }
  }
  /** @type {(labels: string[], absent: boolean) => Promise<Judgement[]>} */
  const judge = async (labels, absent) => {
    const request = { video: videoId, start, end, labels, absent };
    const { pinIds } = await call("Review.JudgeReviewItem", request);
    return [...judgements, { labels, absent, pinIds }];
  };
  async function undo() {
    for (const { pinIds } of judgements) {
      for (const pinId of [...pinIds]) {
        await call("Curation.RemovePin", { pinId });
        pinIds.shift(); // so that another try after a failure goes on from here
      }
    }
    return [];
  }
  /** @type {(name: string, labels: string[], absent: boolean) => unknown} */
  const answer = (name, labels, absent) => {
    const isOpen = labels.length > 0 && labels.every((label) => open.includes(label));
    const isChosen = labels.length === 1 && answerTo(labels[0])?.absent === absent;
    return html`<${Button} look=${isChosen ? "primary" : ""} aria-disabled=${!isOpen}
      action=${() => isOpen && save(() => judge(labels, absent))}>${name}<//>`;
  };

  return html`<li class="card">
    <a href=${momentLink(videoId, start)}><strong class="line" dir="auto">${item.video}</strong></a>
    <p class="facts line">${range(item)} · ${counted(item.shots, "shot")}</p>
    ${questions.map(
      ({ label, frames }) => html`<div role="group" aria-label=${conceptTrail(label)}>
      <div class="evidence">${frames.map((frame) => evidence(videoId, frame))}</div>
      <div class="row doubt">
        <strong class="line" title=${conceptTrail(label)}>${conceptName(label)}?</strong>
        ${answer("Yes", [label], false)}${answer("No", [label], true)}
      </div>
    </div>`,
    )}
    ${
      questions.length > 1 &&
      html`<div class="row doubt">
      <strong class="line">All that is left?</strong>
      ${answer("All", open, false)}${answer("None", open, true)}
    </div>`
    }
    <div class="row doubt verdict">
      <span class="line" role="status">${judgements.flatMap(verdicts).join(", ")}</span>
      ${judgements.length > 0 && html`<${Button} look="quiet" action=${() => save(undo)}>Undo<//>`}
    </div>
  </li>`;
}

/** @param {{currentTarget: HTMLImageElement}} loading */
function fit({ currentTarget: picture }) {
  picture.style.width = `min(100cqw, ${(100 * picture.naturalWidth) / picture.naturalHeight}cqh)`;
}

/** @param {Judgement} judgement */
function verdicts({ labels, absent }) {
  return labels.map((label) => `${conceptName(label)} is ${absent ? "absent" : "present"}`);
}

/**
 * The whole frame, uncropped, with a box round the part that raised the doubt.
 * @param {string} videoId
 * @param {Api.ReviewItemFrame} frame
 */
function evidence(videoId, { shotId, position, time, region }) {
  const [left, top, right, bottom] = region;
  const inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  return html`<a href=${momentLink(videoId, time)} aria-label=${`Play from ${clock(time)}`}>
    <span>
      <img alt="" loading="lazy" onLoad=${fit}
        src=${thumbnail({ shotId, level: "play" }, { position, width: FRAME_WIDTH })} />
      ${region.length > 0 && html`<span class="region" style=${{ inset }} />`}
    </span>
  </a>`;
}
