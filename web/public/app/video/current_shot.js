import { html } from "../../vendor/preact.js";
import { askForPin, explainShot } from "../admin/shot_dialogs.js";
import { Button } from "../parts/button.js";
import { EventName, ShotActions } from "../parts/shot.js";
import { link } from "../route.js";
import { manages } from "../session.js";
import { conceptName, conceptTrail, range } from "../wording.js";
import { rangesAt } from "./marking.js";
import { latestAt } from "./reel.js";

/** @param {import("./actions.js").Watched} watched */
export function CurrentShot(watched) {
  const { video, outline, time, reload } = watched;
  const shot = outline.shots[time.usePart((now) => Math.max(0, latestAt(outline.shots, now)))];
  return html`<section class="row current-shot" aria-label="This shot">
    <small>This shot, ${range(shot)}</small>
    <a href=${link("", { concept: shot.concept })}>${conceptTrail(shot.concept)}</a>
    <${EventName} event=${shot.event} />
    ${shot.tags.map((tag) => html`<a class="badge" href=${link("", { tag })}>${conceptName(tag)}</a>`)}
    <span class="card-actions">
      <${ShotActions} shot=${shot} thread="video" />
      ${
        manages(video) &&
        html`
        <${Button} look="quiet" icon="Pin" label="Pin a label" action=${() => askForPin(video, rangesAt(watched), shot.concept, reload)} />
        <${Button} look="quiet" icon="Eye" label="Who may see it" action=${() => explainShot(shot)} />`
      }
    </span>
  </section>`;
}
