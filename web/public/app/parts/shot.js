// How a shot is shown wherever it is listed.
import { html, useState } from "../../vendor/preact.js";
import { PickButton } from "../basket/picks.js";
import { link, momentLink } from "../route.js";
import { may } from "../session.js";
import { conceptName, EVENTS, range, shotName, titleOf } from "../wording.js";
import { Button } from "./button.js";
import { CARD_WIDTH, Picture, Preview } from "./picture.js";

/** @param {{event: string}} props */
export function EventName({ event }) {
  return html`<span class="event" data-event=${event}>${EVENTS[event]}</span>`;
}

/** @param {{shot: Api.Shot, moment?: number, children: unknown}} props */
export function ShotCard({ shot, moment, children }) {
  const [attended, setAttended] = useState(false);
  const [enter, leave] = [() => setAttended(true), () => setAttended(false)];
  return html`<li class="card" data-shot=${shot.shotId}>
    <a href=${momentLink(shot.videoId, moment ?? shot.start)} title=${shotName(shot)}
      onPointerEnter=${enter} onPointerLeave=${leave} onFocus=${enter} onBlur=${leave}>
      <${Picture} shot=${shot} width=${CARD_WIDTH}>
        ${attended && may("play", shot) && html`<${Preview} shot=${shot} />`}
        <span class="stamp">${range(shot)}</span>
      <//>
      <strong class="line" dir="auto">${titleOf(shot)}</strong>
    </a>
    <p class="facts line">
      <span>${conceptName(shot.concept)}</span>
      ${shot.event !== "other" && html`<${EventName} event=${shot.event} />`}
    </p>
    ${children}
  </li>`;
}

/** @param {{shot: {shotId: string, level: string}, thread: string, said?: Api.Span}} props */
export function ShotActions({ shot, thread, said }) {
  return html`
    <${Button} look="quiet" icon="ScanSearch" label="More like this"
      href=${link("", { like: shot.shotId })} />
    <${Button} look="quiet" icon="Orbit" label="Follow its threads"
      href=${link("threads", { shot: shot.shotId })} />
    <${PickButton} shot=${shot.shotId} thread=${thread} said=${said} />`;
}

/** @param {{shot: Api.Shot}} props */
export function ShotRow({ shot }) {
  return html`<a class="shot-row" href=${momentLink(shot.videoId, shot.start)}>
    <${Picture} shot=${shot} />
    <span>
      <strong dir="auto">${titleOf(shot)}</strong>
      <small>${range(shot)} · ${conceptName(shot.concept)}</small>
    </span>
  </a>`;
}
