import { html, useLayoutEffect, useRef, useState } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { Icon } from "../parts/icon.js";
import { useKeys } from "../parts/keys.js";
import { relink, step } from "../route.js";
import { may } from "../session.js";
import { capitalised, clock } from "../wording.js";
import { useCaptions } from "./captions.js";
import { useHabits } from "./habits.js";
import { AUTOMATIC } from "./playback.js";
import { changeSkim } from "./skims.js";
import { Timeline } from "./timeline.js";
import { Skipped } from "./withheld.js";

/** @typedef {import("./playback.js").Playback} Playback */

const JUMP_SECONDS = 5;
const SPEEDS = [0.5, 0.75, 1, 1.25, 1.5, 1.75, 2];

/**
 * @param {object} props
 * @param {Playback} props.playback
 * @param {Api.Outline} props.outline
 * @param {number} props.skim
 * @param {Api.WordTrack[]} [props.tracks]
 * @param {unknown} props.chapterBar
 * @param {() => void} props.reload Reads the video again.
 * @param {unknown} props.children Drawn over the picture.
 */
export function Player({ playback, outline, skim, tracks, chapterBar, reload, children }) {
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const [state, setState] = useState("waiting");
  const [muted, setMuted] = useState(false);
  const [{ volume, speed }, adjust] = useHabits();
  const playable = outline.shots.some((shot) => may("play", shot));
  const captions = useCaptions(playable ? tracks : undefined, playback.clip(skim));
  const problem = playback.problem.use();
  const closed = playable ? problem?.message : "Your roles do not let you play this video.";
  useLayoutEffect(() => {
    playback.element = frame.current?.querySelector("video") ?? null;
    setState("waiting");
    return playable ? playback.start(skim) : undefined;
  }, [skim, outline]);
  useLayoutEffect(() => {
    // A new stream begins at the default rate.
    if (playback.element) {
      Object.assign(playback.element, { volume, playbackRate: speed, defaultPlaybackRate: speed });
    }
  }, [volume, speed]);

  /** @param {number} steps */
  const hasten = (steps) => adjust({ speed: SPEEDS[SPEEDS.indexOf(speed) + steps] ?? speed });
  /** @param {{currentTarget: HTMLInputElement}} event */
  function onVolume({ currentTarget }) {
    setMuted(false);
    adjust({ volume: currentTarget.valueAsNumber });
  }
  const settle = () => setState(playback.element?.paused ? "paused" : "playing");
  const remember = () => step(relink({ t: playback.time.value.toFixed(2) }));
  function onPause() {
    if (!playback.element?.isConnected) return; // the user has gone on to another page
    settle();
    remember();
    playback.keepPlace();
  }
  const toggle = () => playback.toggle();
  const fullScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : frame.current?.requestFullscreen();
  useKeys({
    " ": toggle,
    k: toggle,
    m: () => setMuted(!muted),
    f: fullScreen,
    "<": () => hasten(-1),
    ">": () => hasten(1),
    ArrowLeft: () => playback.jump(-JUMP_SECONDS),
    ArrowRight: () => playback.jump(JUMP_SECONDS),
    ArrowUp: () => changeSkim(skim + 1),
    ArrowDown: () => changeSkim(skim - 1),
  });

  return html`<section class="player" ref=${frame} aria-label="Player" tabindex="0"
    data-state=${closed ? "closed" : state}>
    <div class="screen">
      <video playsinline muted=${muted} onClick=${toggle} onPlaying=${settle} onCanPlay=${settle}
        onWaiting=${() => setState("waiting")} onEmptied=${() => setState("waiting")}
        onPause=${onPause}>
        ${captions.element}
      </video>
      ${children}
      ${skim === 1 && !closed && html`<${Skipped} playback=${playback} duration=${outline.duration} />`}
      ${
        closed &&
        html`<div class="curtain" role="alert">
        <${Icon} name=${problem ? "CircleAlert" : "Lock"} />
        <p>${capitalised(closed)}</p>
        ${problem && html`<${Button} action=${reload}>Load it again<//>`}
      </div>`
      }
    </div>
    ${chapterBar}
    <${Timeline} playback=${playback} outline=${outline} onMoved=${remember} />
    <div class="row controls">
      <${Button} look="quiet" icon=${state === "playing" ? "Pause" : "Play"} disabled=${!!closed}
        label=${state === "playing" ? "Pause" : "Play"} action=${toggle} />
      <${Clock} playback=${playback} duration=${outline.duration} />
      ${captions.controls}
      <${Menu} label="Speed" value=${speed} options=${SPEEDS.map((each) => [each, `${each}×`])}
        choose=${(/** @type {number} */ speed) => adjust({ speed })} />
      <${Quality} playback=${playback} />
      <${Button} look="quiet" icon=${muted ? "VolumeX" : "Volume2"} label=${muted ? "Unmute" : "Mute"}
        action=${() => setMuted(!muted)} />
      <input class="volume" type="range" aria-label="Volume" max="1" step="0.05"
        value=${muted ? 0 : volume} onInput=${onVolume} />
      <${Button} look="quiet" icon="Maximize" label="Full screen" action=${fullScreen} />
    </div>
  </section>`;
}

/** @param {{playback: Playback}} props */
function Quality({ playback }) {
  const named = playback.qualities.use().map((lines, place) => [place, `${lines}p`]);
  const chosen = playback.quality.use();
  return (
    named.length > 1 &&
    html`<${Menu} label="Quality" value=${chosen} options=${[[AUTOMATIC, "Auto"], ...named.reverse()]}
      choose=${(/** @type {number} */ place) => playback.chooseQuality(place)} />`
  );
}

/** @param {{label: string, value: number, options: [number, string][], choose: (value: number) => void}} props */
function Menu({ label, value, options, choose }) {
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const onChange = (event) => choose(Number(event.currentTarget.value));
  return html`<select aria-label=${label} title=${label} value=${value} onChange=${onChange}>
    ${options.map(([key, name]) => html`<option key=${key} value=${key}>${name}</option>`)}
  </select>`;
}

/** @param {{playback: Playback, duration: number}} props */
function Clock({ playback, duration }) {
  return html`<span class="clock">${playback.time.usePart(clock)} / ${clock(duration)}</span>`;
}
