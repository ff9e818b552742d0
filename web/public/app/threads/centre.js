import { html, useEffect, useState } from "../../vendor/preact.js";
import { togglePick, usePicks } from "../basket/picks.js";
import { Button } from "../parts/button.js";
import { Picture } from "../parts/picture.js";
import { EventName } from "../parts/shot.js";
import { link, momentLink } from "../route.js";
import { may } from "../session.js";
import { conceptTrail, range, titleOf } from "../wording.js";

const EXTRA_FRAMES = [0.05, 0.35, 0.65, 0.95];
const REST_MILLISECONDS = 150; // frames are not fetched for shots that the user only passes

/**
 * The shot at the centre, with extra frames.
 * @param {{shot: Api.Shot, thread: string}} props
 */
export function Centre({ shot, thread }) {
  const [rested, setRested] = useState("");
  useEffect(() => {
    const timer = setTimeout(setRested, REST_MILLISECONDS, shot.shotId);
    return () => clearTimeout(timer);
  }, [shot.shotId]);
  const isPicked = usePicks().some((pick) => pick.shot === shot.shotId);
  const watch = momentLink(shot.videoId, shot.start);
  return html`<div class="stack">
    <div role="status">
      <h2 class="line" dir="auto">${titleOf(shot)}</h2>
      <p class="facts">${range(shot)} · ${conceptTrail(shot.concept)}</p>
      <${EventName} event=${shot.event} />
    </div>
    <div class="extra-frames">
      ${EXTRA_FRAMES.map((position) =>
        rested === shot.shotId
          ? html`<${Picture} shot=${shot} position=${position} eager />`
          : html`<span class="frame" />`,
      )}
    </div>
    <div class="row">
      <${Button} look="primary" icon=${isPicked ? "Check" : "Bookmark"}
        action=${() => togglePick({ shot: shot.shotId, thread })}>${isPicked ? "Picked" : "Pick"}<//>
      <${Button} icon="Play" href=${watch}>${may("play", shot) ? "Watch" : "Open"}<//>
      <${Button} look="quiet" icon="ScanSearch" label="More like this" href=${link("", { like: shot.shotId })} />
    </div>
  </div>`;
}
