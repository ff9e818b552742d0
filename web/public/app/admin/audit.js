import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { usePages } from "../loading.js";
import { Choices, More } from "../parts/button.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, route } from "../route.js";
import { Filters, filtersIn, PERIOD } from "./filters.js";

const FILTERS = { actor: "User", action: "Action", containing: "Detail contains", ...PERIOD };
const ACTIONS = Object.entries({
  "": "All",
  login: "Sign-ins",
  refused: "Refusals",
  search: "Searches",
  "media.segment": "Playback",
  "media.export": "Exported footage",
  "list.export": "Exported lists",
  rule: "Rules",
  policy: "Policy files",
  user: "Users",
  token: "Tokens",
  pin: "Pins",
  video: "Videos",
});

export function Audit() {
  const { params } = route.use();
  const request = { ...filtersIn(params, Object.keys(FILTERS)), pageSize: 50 };
  const log = usePages(
    (pageToken, signal) => call("Admin.ListAudit", { ...request, pageToken }, signal),
    [params],
  );
  const entries = log.value?.flatMap((page) => page.entries) ?? [];
  return html`
    <${Heading} title="Audit log" note="Who saw what, and who changed what. The latest comes first." />
    <${Filters} labels=${FILTERS} />
    <${Choices} label="Common actions" name="action" options=${ACTIONS} />
    ${loaded(log, () =>
      entries.length
        ? html`${entryTable(entries)}<${More} more=${log.more} />`
        : html`<${Empty} icon="Search" title="No entry matches"><p>Try fewer filters.</p><//>`,
    )}`;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {string} video The name of the entry's video.
 */
function detailValue(name, value, video) {
  if (typeof value !== "string") return JSON.stringify(value);
  const isVideoId = name === "video" && /^[0-9a-f]{16}$/.test(value);
  return isVideoId ? html`<a href=${link(`videos/${value}`)}>${video || value}</a>` : value;
}

/** @param {Api.AuditEntry[]} entries */
function entryTable(entries) {
  return table("Audit log", entries, {
    "Time, in UTC": ({ time = "" }) =>
      html`<time>${new Date(time).toLocaleString([], { timeZone: "UTC" })}</time>`,
    User: ({ actor }) => actor || html`<span class="muted">Unknown</span>`,
    Action: ({ action }) =>
      html`<span class="badge ${/refused|failed|throttled/.test(action) ? "bad" : ""}">${action}</span>`,
    Detail: ({ detail, video }) => html`<dl class="details">
      ${Object.entries(JSON.parse(detail)).map(
        ([name, value]) => html`<div>
        <dt>${name}</dt><dd>${detailValue(name, value, video)}</dd>
      </div>`,
      )}
    </dl>`,
    Address: ({ address }) => html`<small>${address}</small>`,
  });
}
