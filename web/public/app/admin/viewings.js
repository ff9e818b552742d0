// Who played or exported what. Managers get only the totals.
import { html } from "../../vendor/preact.js";
import { call, download } from "../api.js";
import { usePages } from "../loading.js";
import { Button, Choices, More } from "../parts/button.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, momentLink, relink, route, withParams } from "../route.js";
import { actsAsAdmin } from "../session.js";
import { clock, inUtc, range } from "../wording.js";
import { Filters, filtersIn, PERIOD } from "./filters.js";

const PAGE_SIZE = 50;
const KINDS = Object.entries({ "": "All", play: "Playback", export: "Exports" });
const OF_VIEWINGS = { video: "Video", user: "User", ...PERIOD };
const OF_TOTALS = { collection: "Collection", ...PERIOD };

export function Viewings() {
  const { params } = route.use();
  const request = filtersIn(params, [...Object.keys(OF_VIEWINGS), "kind"]);
  const found = usePages(
    (pageToken, signal) =>
      call("Viewings.ListViewings", { ...request, pageSize: PAGE_SIZE, pageToken }, signal),
    [params],
  );
  const viewings = found.value?.flatMap((page) => page.viewings) ?? [];
  return html`
    <${Heading} title="Viewings" note="Who was sent which seconds, and when. The latest comes first.">
      ${saveButton("/viewings/list.csv", "viewings.csv", request)}
    <//>
    <${Filters} labels=${OF_VIEWINGS} />
    <${Choices} label="Kinds of viewing" name="kind" options=${KINDS} />
    ${loaded(found, () =>
      viewings.length
        ? html`${viewingTable(viewings)}<${More} more=${found.more} />`
        : html`<${Empty} icon="Eye" title="No viewing matches"><p>Try fewer filters.</p><//>`,
    )}`;
}

export function ViewingTotals() {
  const { params } = route.use();
  const request = filtersIn(params, Object.keys(OF_TOTALS));
  const found = usePages(
    (pageToken, signal) =>
      call("Viewings.ListViewingTotals", { ...request, pageSize: PAGE_SIZE, pageToken }, signal),
    [params],
  );
  const totals = found.value?.flatMap((page) => page.totals) ?? [];
  return html`
    <${Heading} title="Usage" note="How much each video was played and exported.">
      ${saveButton("/viewings/totals.csv", "usage.csv", request)}
    <//>
    <${Filters} labels=${OF_TOTALS} />
    ${loaded(found, () =>
      totals.length
        ? html`${totalTable(totals)}<${More} more=${found.more} />`
        : html`<${Empty} icon="Film" title="No videos here" />`,
    )}`;
}

/**
 * @param {string} path
 * @param {string} name
 * @param {import("../route.js").Changes} filters
 */
function saveButton(path, name, filters) {
  const save = () => download(withParams(path, new URLSearchParams(), filters), name);
  return html`<${Button} icon="Download" action=${save}>Save as CSV<//>`;
}

/** @param {Api.Viewing[]} viewings */
function viewingTable(viewings) {
  return table("Viewings", viewings, {
    Began: ({ began }) => html`<time>${inUtc(began)}</time>`,
    User: ({ user, fullName, asUser, link }) => html`<span class="row">
      <a dir="auto" href=${relink({ user, video: "" })}>${user}</a>
      ${fullName && html`<bdi class="muted">${fullName}</bdi>`}
      ${asUser && html`<span class="badge">as ${asUser}</span>`}
      ${link && html`<span class="badge" title=${link}>A guest of their link</span>`}
    </span>`,
    Video: ({ video, videoId }) =>
      html`<a dir="auto" href=${relink({ video: videoId, user: "" })}>${video || videoId}</a>`,
    Kind: ({ format }) =>
      html`<span class="badge">${format ? `Export, ${format}` : "Playback"}</span>`,
    Length: ({ seconds }) => clock(seconds),
    Parts: ({ videoId, ranges }) => html`<span class="row">
      ${ranges.map((part) => html`<a href=${momentLink(videoId, part.start)}>${range(part)}</a>`)}
    </span>`,
    Address: ({ address }) => html`<small>${address}</small>`,
  });
}

/** @param {Api.ViewingTotals[]} totals */
function totalTable(totals) {
  return table("Usage", totals, {
    Video: ({ video, title, videoId }) =>
      html`<a dir="auto" href=${link(`videos/${videoId}`)}>${title || video}</a>`,
    Collection: ({ collection }) => html`<bdi>${collection}</bdi>`,
    Viewers: ({ viewers }) => viewers.toLocaleString(),
    Plays: ({ plays }) => plays.toLocaleString(),
    Played: ({ playedSeconds }) => clock(playedSeconds),
    Exports: ({ exports }) => exports.toLocaleString(),
    "Through links": ({ throughLinks }) => throughLinks.toLocaleString(),
    Actions: ({ videoId }) =>
      actsAsAdmin() &&
      html`<${Button} look="quiet" icon="Eye" href=${link("admin/viewings", { video: videoId })}>Who<//>`,
  });
}
