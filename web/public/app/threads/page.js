import { html, useLayoutEffect, useMemo } from "../../vendor/preact.js";
import { call } from "../api.js";
import { togglePick } from "../basket/picks.js";
import { useLoad } from "../loading.js";
import { KeyList, useKeys } from "../parts/keys.js";
import { Failure, Heading, loaded } from "../parts/states.js";
import { go, momentLink, relink, route, step } from "../route.js";
import { EmptyLibrary } from "../search/page.js";
import { Centre } from "./centre.js";
import { Journey } from "./journey.js";
import { Sphere } from "./sphere.js";

/** @type {Record<string, string>} */
const KINDS = { semantic: "Meaning", visual: "Looks", words: "Words" };
const KEYS = {
  "← →": "Through time",
  "↑ ↓": "Along the thread",
  Space: "Pick for the basket",
  Enter: "Watch",
};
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
  useKeys(keysOf(journey));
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
            <${KeyList} id="sphere-keys" keys=${KEYS} />
          </section>
        </div>`
    }`;
}

/** @param {Journey} journey */
function keysOf(journey) {
  const centre = () => journey.chart.shots.get(journey.position.value.shotId);
  return {
    ArrowLeft: () => journey.step("earlier"),
    ArrowRight: () => journey.step("later"),
    ArrowUp: () => journey.step("up"),
    ArrowDown: () => journey.step("down"),
    " "() {
      const { shotId, thread } = journey.position.value;
      if (centre()) togglePick({ shot: shotId, thread });
    },
    Enter() {
      const shot = centre();
      if (shot) go(momentLink(shot.videoId, shot.start));
    },
  };
}
