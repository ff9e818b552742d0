import { html } from "../../vendor/preact.js";
import { changes } from "../api.js";
import { Button, More } from "../parts/button.js";
import { Select } from "../parts/form.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { useLongList } from "../places.js";
import { go, link, relink, route } from "../route.js";
import { actsAsManager } from "../session.js";
import { conceptTrail, counted } from "../wording.js";
import { Chips } from "./chips.js";
import { useCounts } from "./counts.js";
import { Facets } from "./facets.js";
import { Hits } from "./hits.js";
import { Home } from "./home.js";
import { KeepAll } from "./keep_all.js";
import { askForDetails, askForSequel } from "./narrowing.js";
import { cleared, EXAMPLES, FILTERS, QUERY, ranksAll, search } from "./request.js";
import { Summaries } from "./summaries.js";

const PAGE_SIZE = 24;
const QUESTION = ["q", "file", ...EXAMPLES];
const SPACES = Object.entries({ "": "Meaning", concept: "Concepts", visual: "Colour and texture" });
const GROUPINGS = Object.entries({
  "": "Every shot",
  scene: "One per scene",
  video: "One per video",
});

export function SearchPage() {
  const { params } = route.use();
  const has = (/** @type {string} */ name) => params.has(name);
  const byClip = has("clip"); // which is sent and decoded once, for both hits and counts
  const latest = useLongList(
    async (k, pageToken, signal) => ({
      ...(await search(params, { k, pageToken, counts: byClip && !pageToken }, signal)),
      params,
    }),
    PAGE_SIZE,
    [params, changes.use()],
  );
  // While a filter changes, the hits stay. Those of another question would mislead.
  const isOfAnother = QUESTION.some(
    (name) => latest.value?.[0].params.get(name) !== params.get(name),
  );
  const results = isOfAnother ? { ...latest, value: undefined } : latest;
  const answered = results.value?.[0];
  const counting = useCounts(byClip ? undefined : answered);
  const counts = answered?.counts ?? counting.value;
  // Without the chosen concept, so that its neighbours stay in the tree.
  const across = useCounts(answered?.params.has("concept") ? answered : undefined, "concept");
  const shown = results.value?.flatMap((page) => page.hits) ?? [];
  const browsing = ![...QUERY, ...FILTERS].some((name) => name !== "concept" && has(name));
  const isClosed = answered && !shown.length && !actsAsManager();
  const isHome = browsing && !has("concept") && !isClosed;
  const tally = counts && !results.busy && !counting.busy && counted(counts.shots, "shot");
  /** @type {(label: string, name: string, options: [string, string][]) => unknown} */
  const choice = (label, name, options) => html`<${Select} label=${label} options=${options}
    value=${params.get(name) ?? ""} choose=${(/** @type {string} */ value) => go(relink({ [name]: value }))} />`;
  return html`<div class="with-side">
    <${Facets} params=${params} counts=${counts} across=${across.value ?? counts}
      busy=${counting.busy || across.busy} />
    <div class="stack loose" aria-busy=${results.busy}>
      ${isHome && html`<${Home} />`}
      <${Heading} title=${headingOf(params)}
        note=${html`<span role="status">${ranksAll(params) ? "The most alike come first" : tally || "\u00a0"}</span>`}>
        ${!byClip && EXAMPLES.some(has) && choice("Alike in", "space", SPACES)}
        ${choice("Show", "group", GROUPINGS)}
        ${
          shown.length > 0 &&
          (!browsing || has("concept")) &&
          html`<${KeepAll} params=${params} pages=${results.value} disabled=${results.busy} />`
        }
      <//>
      <div class="row narrowing">
        ${!browsing && html`<${Chips} params=${params} hit=${shown[0]} />`}
        <${Button} look="quiet" icon="Plus" action=${() => askForDetails(params)}>More filters<//>
        <${Button} look="quiet" icon="Plus" action=${() => askForSequel(params)}>Followed by<//>
      </div>
      ${browsing && html`<${Summaries} concept=${params.get("concept") ?? ""} />`}
      ${loaded(
        results,
        (pages) =>
          shown.length
            ? html`<${Hits} pages=${pages} judged=${!browsing && !byClip} />
              <${More} more=${results.more} endless />`
            : html`<${NoHits} params=${params} />`,
        "cards",
      )}
    </div>
  </div>`;
}

/** @param {URLSearchParams} params */
function headingOf(params) {
  if (params.has("q")) return `“${params.get("q")}”`;
  if (params.has("like")) return "More like this shot";
  if (params.has("picture") || params.has("still")) return "Shots like your picture";
  if (params.has("clip")) return "Where your clip comes from";
  if (params.has("concept")) return conceptTrail(params.get("concept") ?? "");
  return FILTERS.some((name) => params.has(name)) ? "Filtered shots" : "The whole library";
}

/** @param {{params: URLSearchParams}} props */
function NoHits({ params }) {
  const filtered = FILTERS.some((name) => params.has(name));
  if (!filtered && !QUERY.some((name) => params.has(name))) return html`<${EmptyLibrary} />`;
  return html`<${Empty} icon="Search" title="No shot matches">
    <p>${adviceFor(params)}</p>
    <div class="row">
      ${
        params.has("q") &&
        !params.has("loose") &&
        html`<${Button} href=${relink({ loose: 1 })}>Show the nearest anyway<//>`
      }
      ${filtered && html`<${Button} href=${relink(cleared(FILTERS))}>Clear the filters<//>`}
    </div>
  <//>`;
}

/** @param {URLSearchParams} params */
function adviceFor(params) {
  if (params.has("clip")) {
    return "No video that you may play holds this clip. If it is cropped or mirrored, search by one of its frames.";
  }
  if (!params.has("q")) return "Nothing passes all the filters.";
  return /["“„«「]/.test(params.get("q") ?? "")
    ? "Quotes ask for these very words. Without them, pictures and near matches count too."
    : "Say what the picture shows, in a few plain words, or quote something that is said.";
}

export function EmptyLibrary() {
  return actsAsManager()
    ? html`<${Empty} icon="Film" title="The library is empty">
        <p>Videos appear here as soon as they are mined.</p>
        <${Button} look="primary" icon="Upload" href=${link("admin/jobs")}>Upload videos<//>
      <//>`
    : html`<${Empty} icon="Lock" title="Nothing is open to you yet">
        <p>An administrator decides what each role may see.</p>
      <//>`;
}
