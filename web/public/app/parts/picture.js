import { html, useEffect, useLayoutEffect, useRef, useState } from "../../vendor/preact.js";
import { viewed } from "../api.js";
import { may } from "../session.js";
import { Icon } from "./icon.js";
import { loadInTurn } from "./picture_queue.js";

/** @typedef {{shotId: string, level: string}} Pictured */

/** In pixels, for a picture as large as a card. */
export const CARD_WIDTH = devicePixelRatio > 1.3 ? 560 : undefined;

const FRAME_POSITIONS = [0.1, 0.3, 0.5, 0.7, 0.9];
const FRAME_MILLISECONDS = 450;

/**
 * @param {Pictured} shot
 * @param {{width?: number, position?: number}} [options]
 */
export function thumbnail(shot, options) {
  return viewed(`/media/shots/${shot.shotId}.jpg`, options);
}

/**
 * A 16:9 frame, which shows a lock if it has no address.
 * @param {{src?: string, eager?: boolean, children?: unknown}} props
 */
export function Frame({ src, eager, children }) {
  const [broken, setBroken] = useState("");
  const image = useRef(/** @type {HTMLImageElement | null} */ (null));
  useLayoutEffect(
    () => (src && !eager && image.current ? loadInTurn(image.current, src) : undefined),
    [src, eager],
  );
  return html`<span class="frame">
    ${
      src && src !== broken
        ? html`<img alt="" ref=${image} fetchpriority="low" draggable=${false}
          src=${eager ? src : undefined} onError=${() => setBroken(src)} />`
        : html`<${Icon} name=${src ? "Film" : "Lock"} />`
    }
    ${children}
  </span>`;
}

/** @param {{shot: Pictured, width?: number, position?: number, eager?: boolean}} props */
export function Picture({ shot, width, position, ...rest }) {
  const src = may(position === undefined ? "preview" : "play", shot)
    ? thumbnail(shot, { width, position })
    : undefined;
  return html`<${Frame} src=${src} ...${rest} />`;
}

/**
 * Leafs through a shot's frames, laid over its picture. Each is fetched once, when it is due.
 * @param {{shot: Pictured}} props
 */
export function Preview({ shot }) {
  const [ticks, setTicks] = useState(0);
  const [arrived, setArrived] = useState(0);
  const count = FRAME_POSITIONS.length;
  useEffect(() => {
    if (arrived < Math.min(ticks, count)) return;
    const timer = setTimeout(setTicks, ticks ? FRAME_MILLISECONDS : 200, ticks + 1);
    return () => clearTimeout(timer);
  }, [ticks, arrived]);
  const shown = (ticks > count ? ticks - 1 : arrived - 1) % count;
  return html`<span class="preview" style=${{ "--done": (shown + 1) / count }}>
    ${FRAME_POSITIONS.slice(0, ticks).map(
      (position, index) => html`<img alt=""
      hidden=${index !== shown} src=${thumbnail(shot, { position })}
      onLoad=${() => setArrived(index + 1)} />`,
    )}
  </span>`;
}
