import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { usePages } from "../loading.js";
import { Choices, More } from "../parts/button.js";
import { Field, Form } from "../parts/form.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { go, link, relink, route } from "../route.js";

const FILTERS = ["actor", "action", "containing", "since"];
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
  const [actor, action, containing, since] = FILTERS.map((name) => params.get(name) ?? undefined);
  const request = { actor, action, containing, since: since && `${since}T00:00:00Z`, pageSize: 50 };
  const log = usePages(
    (pageToken, signal) => call("Admin.ListAudit", { ...request, pageToken }, signal),
    [params],
  );
  /** @param {import("../parts/form.js").Answers} answers */
  const filter = (answers) =>
    go(relink(Object.fromEntries(FILTERS.map((name) => [name, answers.given(name)]))));
  const entries = log.value?.flatMap((page) => page.entries) ?? [];
  return html`
    <${Heading} title="Audit log" note="Who saw what, and who changed what. The latest comes first." />
    <div class="filters" key=${String(params)}><${Form} verb="Filter" look="" submit=${filter}>
      <${Field} label="User" name="actor" value=${actor} />
      <${Field} label="Action" name="action" value=${action} />
      <${Field} label="Detail contains" name="containing" value=${containing} />
      <${Field} label="Since, in UTC" name="since" type="date" value=${since} />
    <//></div>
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
 */
function detailValue(name, value) {
  if (typeof value !== "string") return JSON.stringify(value);
  const isVideoId = name === "video" && /^[0-9a-f]{16}$/.test(value);
  return isVideoId ? html`<a href=${link(`videos/${value}`)}>${value}</a>` : value;
}

/** @param {Api.AuditEntry[]} entries */
function entryTable(entries) {
  return table("Audit log", entries, {
    Time: ({ time = "" }) => html`<time>${new Date(time).toLocaleString()}</time>`,
    User: ({ actor }) => actor || html`<span class="muted">Unknown</span>`,
    Action: ({ action }) =>
      html`<span class="badge ${/refused|failed|throttled/.test(action) ? "bad" : ""}">${action}</span>`,
    Detail: ({ detail }) => html`<dl class="details">
      ${Object.entries(JSON.parse(detail)).map(
        ([name, value]) => html`<div>
        <dt>${name}</dt><dd>${detailValue(name, value)}</dd>
      </div>`,
      )}
    </dl>`,
    Address: ({ address }) => html`<small>${address}</small>`,
  });
}
