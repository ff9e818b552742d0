import { html, useLayoutEffect, useMemo } from "../../vendor/preact.js";
import { call } from "../api.js";
import { togglePick } from "../basket/picks.js";
import { useLoad } from "../loading.js";
import { Failure, Heading, loaded } from "../parts/states.js";
import { go, momentLink, relink, route, step } from "../route.js";
import { EmptyLibrary } from "../search/page.js";
import { Centre } from "./centre.js";
import { Journey } from "./journey.js";
import { Sphere } from "./sphere.js";

/** @type {Record<string, string>} */
const KINDS = { semantic: "Meaning", visual: "Looks", words: "Words" };
/** @type {Record<string, import("./chart.js").Direction>} */
const ARROWS = { ArrowLeft: "earlier", ArrowRight: "later", ArrowUp: "up", ArrowDown: "down" };
const LINK_MILLISECONDS = 200; // browsers limit how often a page may change its address

/** @param {AbortSignal} signal */
async function typicalShot(signal) {
  const { node } = await call("Library.Browse", { representatives: 1 }, signal);
  return node?.representatives[0]?.shotId ?? "";
}

export function ThreadsPage() {
  const { params } = route.use();
  const [linked, kind] = [params.get("shot"), params.get("kind") ?? "semantic"];
  const first = useLoad(async (signal) => (linked ? "" : typicalShot(signal)), [!linked]);
  const shotId = linked ?? first.value;
  return html`<div class="page wide stack">
    ${
      shotId
        ? html`<${Browser} shotId=${shotId} kind=${kind} />`
        : html`<${Heading} title="Threads" />${loaded(first, () => !first.busy && html`<${EmptyLibrary} />`)}`
    }
  </div>`;
}

/** @param {{shotId: string, kind: string}} props */
function Browser({ shotId, kind }) {
  const journey = useMemo(() => new Journey(), []);
  useLayoutEffect(() => journey.visit(shotId, kind), [shotId, kind]);
  const { shotId: centre, thread, error } = journey.position.use();
  // A later effect would let a stale timer link, and so lead back, to the shot before.
  useLayoutEffect(() => {
    if (!centre) return;
    const timer = setTimeout(() => step(relink({ shot: centre })), LINK_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [centre]);
  useLayoutEffect(() => {
    const listener = (/** @type {KeyboardEvent} */ event) => onKey(event, journey);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
  const shot = journey.chart.shots.get(centre);
  const alone =
    journey.chart.next(centre, "up") === "" && journey.chart.next(centre, "down") === "";
  return html`
    <${Heading} title="Threads" note="Time runs across. Each shot's thread of related shots runs down.">
      <nav class="row" aria-label="Kind of thread">
        <small>Related by</small>
        ${Object.entries(KINDS).map(
          ([one, name]) => html`<a class="chip plain"
          href=${relink({ kind: one, shot: centre })} aria-current=${one === kind}>${name}</a>`,
        )}
      </nav>
    <//>
    ${
      error
        ? html`<${Failure} error=${error} retry=${() => journey.jump(centre, thread)} />`
        : html`<div class="browsing">
          <${Sphere} journey=${journey} kindName=${KINDS[kind]} />
          <section class="panel centre" aria-label="The centre shot">
            ${shot && html`<${Centre} shot=${shot} thread=${thread} />`}
            ${alone && html`<small>No other shot is on this thread. Step through time, or try another kind.</small>`}
            <dl id="sphere-keys" class="keys">
              <dt><kbd>←</kbd> <kbd>→</kbd></dt><dd>Through time</dd>
              <dt><kbd>↑</kbd> <kbd>↓</kbd></dt><dd>Along the thread</dd>
              <dt><kbd>Space</kbd></dt><dd>Pick for the basket</dd>
              <dt><kbd>Enter</kbd></dt><dd>Watch</dd>
            </dl>
          </section>
        </div>`
    }`;
}

/**
 * @param {KeyboardEvent} event
 * @param {Journey} journey
 */
function onKey(event, journey) {
  const focused = document.activeElement;
  if (event.altKey || event.ctrlKey || event.metaKey || focused?.matches("input")) return;
  const { shotId, thread } = journey.position.value;
  const shot = journey.chart.shots.get(shotId);
  const onControl = focused?.matches("a, button");
  if (ARROWS[event.key]) journey.step(ARROWS[event.key]);
  else if (event.key === " " && shot && !focused?.matches("button")) togglePick(shotId, thread);
  else if (event.key === "Enter" && shot && !onControl) go(momentLink(shot.videoId, shot.start));
  else return;
  event.preventDefault();
}
