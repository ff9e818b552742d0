import { html, useEffect, useRef } from "../../vendor/preact.js";
import { usePicks } from "../basket/picks.js";
import { Icon } from "../parts/icon.js";
import { CARD_WIDTH, Picture } from "../parts/picture.js";
import { shotName } from "../wording.js";
import { SHOWN } from "./chart.js";

// By steps from the centre, in sizes of the centre shot: how large a shot is, and how far out.
const SIZES = [1, 0.56, 0.42, 0.28];
const OFFSETS = [0, 0.83, 1.35, 1.73];
// A column beside the centre, by steps from the time thread: it narrows, and bends to the poles.
const SIDE_SIZES = [1, 0.86, 0.68, 0.5];
const SIDE_OFFSETS = [0, 1.06, 1.94, 2.63];
const BENDS = [1, 0.98, 0.92, 0.8];
// By steps across: how many shots a column shows on each side, which rounds the outline.
const REACHES = [SHOWN.down, SHOWN.down, SHOWN.down - 1, SHOWN.down - 2];
const TURN_DEGREES = 11;

/**
 * @param {number} column
 * @param {number} row
 */
function transform(column, row) {
  const [across, down] = [Math.abs(column), Math.abs(row)];
  const size = across ? SIZES[across] * SIDE_SIZES[down] : SIZES[down];
  const x = Math.sign(column) * OFFSETS[across] * BENDS[down];
  const y = Math.sign(row) * (across ? SIZES[across] * SIDE_OFFSETS[down] : 1.05 * OFFSETS[down]);
  const turn = `rotateY(${column * TURN_DEGREES}deg) rotateX(${-row * TURN_DEGREES}deg)`;
  return `translate(${100 * x}%, ${100 * y}%) scale(${size}) perspective(60rem) ${turn}`;
}

/**
 * A shot keeps its key from step to step, so that its tile glides. Where a shot is on show more
 * than once, the tile nearest the centre is the one that does.
 * @param {import("./chart.js").Chart} chart
 * @param {string} centre
 */
function tilesAround(chart, centre) {
  /** @type {(shotId: string, ways: import("./chart.js").Direction[], most: number) => [string, number][]} */
  const line = (shotId, [back, on], most) => {
    const before = chart.walk(shotId, back, most).reverse();
    return [...before, shotId, ...chart.walk(shotId, on, most)].map((id, i) => [
      id,
      i - before.length,
    ]);
  };
  const tiles = line(centre, ["earlier", "later"], SHOWN.across).flatMap(([middle, column]) =>
    line(middle, ["up", "down"], REACHES[Math.abs(column)]).map(([shotId, row]) => ({
      shotId,
      column,
      row,
    })),
  );
  const distance = (/** @type {{column: number, row: number}} */ { column, row }) =>
    column && row ? SHOWN.across + Math.hypot(column, row) : Math.abs(column + row);
  /** @type {Record<string, number>} */
  const seen = {};
  return tiles
    .sort((a, b) => distance(a) - distance(b))
    .map((tile) => {
      seen[tile.shotId] = (seen[tile.shotId] ?? 0) + 1;
      return { ...tile, key: `${tile.shotId} ${seen[tile.shotId]}` };
    })
    .sort((a, b) => (a.key < b.key ? -1 : 1)); // an element that changed place would not glide
}

/** @param {{journey: import("./journey.js").Journey, kindName: string}} props */
export function Sphere({ journey, kindName }) {
  const stage = useRef(/** @type {HTMLElement | null} */ (null));
  const { shotId: centre, settled } = journey.position.use();
  const picked = new Set(usePicks().map((pick) => pick.shot));
  const { chart } = journey;
  useEffect(() => stage.current?.focus({ preventScroll: true }), []);
  return html`<section class="sphere" ref=${stage} tabindex="0" aria-label="SphereBrowser"
    aria-describedby="sphere-keys" aria-busy=${!settled} data-centre=${centre}>
    <small class="axis across"><${Icon} name="ArrowLeft" />Time<${Icon} name="ArrowRight" /></small>
    <small class="axis down"><${Icon} name="ArrowUp" /><${Icon} name="ArrowDown" />${kindName}</small>
    ${tilesAround(chart, centre).map(({ key, shotId, column, row }) => {
      const shot = chart.shots.get(shotId);
      function onClick() {
        if (column || row) journey.jump(shotId, row ? chart.kind : "time");
        stage.current?.focus();
      }
      return (
        shot &&
        html`<button key=${key} class="tile" tabindex="-1" data-shot=${shotId}
        data-column=${column} data-row=${row} aria-label=${shotName(shot)} title=${shotName(shot)}
        style=${{ transform: transform(column, row) }} onClick=${onClick}>
        <${Picture} shot=${shot} width=${CARD_WIDTH} eager />
        ${picked.has(shotId) && html`<span class="picked"><${Icon} name="Bookmark" /></span>`}
      </button>`
      );
    })}
  </section>`;
}
