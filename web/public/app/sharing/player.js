// Plays clips one after another, with the browser's own controls.
import { html, useLayoutEffect, useMemo, useRef, useState } from "../../vendor/preact.js";
import { base64, send, viewed } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { Icon } from "../parts/icon.js";
import { Playback } from "../video/playback.js";
import { playTime } from "../video/reel.js";
import { languageName } from "../video/tracks.js";
import { capitalised, clock } from "../wording.js";

class ClipPlayback extends Playback {
  /** @param {Api.PlaylistClip} clip */
  constructor({ videoId, start, end }) {
    super(videoId, start);
    this.range = { start, end };
  }

  clip() {
    return { ...super.clip(0), ...this.range };
  }

  /** A clip is no place to resume its video from. */
  keepPlace() {}
}

/**
 * @param {object} props
 * @param {Api.PlaylistClip[]} props.clips At least one.
 * @param {() => void} props.reload Reads the clips again.
 * @param {(clip: Api.PlaylistClip, place: number) => unknown} [props.actions] Listed with each.
 */
export function ClipPlayer({ clips, reload, actions }) {
  const [chosen, choose] = useState("");
  const clip = clips.find(({ clipId }) => clipId === chosen) ?? clips[0];
  const started = clip.clipId === chosen;
  const next = clips[clips.indexOf(clip) + 1];
  const listed = actions || clips.length > 1 || clip.note;
  return html`<div class=${listed ? "clips listed" : "clips"}>
    <${Screen} clip=${clip} started=${started} start=${() => choose(clip.clipId)} reload=${reload}
      onEnded=${() => next && choose(next.clipId)} />
    ${
      listed &&
      html`<ol class="panel" aria-label="Clips">
      ${clips.map(
        (one, place) => html`<li key=${one.clipId}>
        <button aria-current=${one === clip} onClick=${() => choose(one.clipId)}>
          <b>${place + 1}</b>
          <strong class="line" dir="auto">${one.title || one.video || `Clip ${place + 1}`}</strong>
          <small>${clock(playTime(one.spans, Infinity))}</small>
          ${one.note && html`<span dir="auto">${one.note}</span>`}
        </button>
        ${actions?.(one, place)}
      </li>`,
      )}
    </ol>`
    }
  </div>`;
}

/**
 * Streams nothing until it is started, since a course page may hold many.
 * @param {object} props
 * @param {Api.PlaylistClip} props.clip
 * @param {boolean} props.started
 * @param {() => void} props.start
 * @param {() => void} props.onEnded
 * @param {() => void} props.reload
 */
function Screen({ clip, started, start, onEnded, reload }) {
  const element = useRef(/** @type {HTMLVideoElement | null} */ (null));
  const [attempt, setAttempt] = useState(0);
  const cut = `${clip.clipId} ${clip.start} ${clip.end}`;
  const playback = useMemo(() => new ClipPlayback(clip), [cut, attempt]);
  const problem = playback.problem.use();
  useLayoutEffect(() => {
    if (!started) return;
    playback.element = element.current;
    if (!attempt && document.activeElement === document.body) element.current?.focus();
    return playback.start(0);
  }, [playback, started]);
  const poster = useLoad(
    async (signal) => (started ? "" : readPoster(clip, signal)),
    [cut, started],
  );
  function retry() {
    reload();
    setAttempt(attempt + 1);
  }
  return html`<section class="player" aria-label="Player" data-state=${problem ? "closed" : ""}>
    <div class="screen">
      <video ref=${element} playsinline controls=${started} controlslist="nodownload"
        poster=${poster.value || undefined} onEnded=${onEnded}>
        ${started && html`<${Captions} key=${cut} clip=${clip} />`}
      </video>
      ${
        !started &&
        html`<button class="curtain start" aria-label="Play" onClick=${start}>
        <span><${Icon} name="Play" /></span>
      </button>`
      }
      ${
        problem &&
        html`<div class="curtain" role="alert">
        <${Icon} name="CircleAlert" />
        <p>${capitalised(problem.message)}</p>
        <${Button} action=${retry}>Load it again<//>
      </div>`
      }
    </div>
  </section>`;
}

/**
 * Fetched, since an element could not send a link's pass.
 * @param {Api.PlaylistClip} clip
 * @param {AbortSignal} signal
 */
async function readPoster({ videoId }, signal) {
  const response = await send(viewed(`/media/videos/${videoId}/poster.jpg`), { signal });
  const picture = await response.blob();
  return picture.size ? `data:${picture.type};base64,${await base64(picture)}` : "";
}

/** @param {{clip: Api.PlaylistClip}} props The browser's own menu offers each language. */
function Captions({ clip: { videoId, start, end } }) {
  const { value } = useLoad(async (signal) => {
    /** @param {string} language */
    async function read(language) {
      const address = viewed(`/media/videos/${videoId}/captions.vtt`, { start, end, language });
      const response = await send(address, { signal });
      const text = await response.text();
      const src = URL.createObjectURL(new Blob([text], { type: "text/vtt" }));
      signal.addEventListener("abort", () => URL.revokeObjectURL(src));
      const srclang = response.headers.get("content-language") ?? "";
      const track = { src, srclang, label: srclang ? languageName(srclang) : "Captions" };
      return { track, headers: response.headers, isEmpty: !text.includes("-->") };
    }
    const first = await read("");
    const languages = (first.headers.get("shotbase-languages") ?? "").split(",");
    const others = languages
      .map(decodeURIComponent)
      .filter((one) => one && one !== first.track.srclang);
    return [first, ...(await Promise.all(others.map(read)))].filter(({ isEmpty }) => !isEmpty);
  }, []);
  return value?.map(({ track }) => html`<track kind="captions" ...${track} />`);
}
