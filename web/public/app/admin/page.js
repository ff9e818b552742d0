import { html } from "../../vendor/preact.js";
import { Tabs } from "../parts/button.js";
import { Empty } from "../parts/states.js";
import { link } from "../route.js";
import { actsAsAdmin, actsAsManager } from "../session.js";
import { Audit } from "./audit.js";
import { Collections } from "./collections.js";
import { Concepts } from "./concepts.js";
import { Jobs } from "./jobs.js";
import { People } from "./people.js";
import { Review } from "./review.js";
import { Rules } from "./rules.js";
import { Tokens } from "./tokens.js";
import { Viewings, ViewingTotals } from "./viewings.js";

const SECTIONS = [
  { path: "jobs", name: "Uploads and jobs", Section: Jobs, forManagers: true },
  { path: "collections", name: "Collections", Section: Collections, forManagers: true },
  { path: "people", name: "Users and roles", Section: People },
  { path: "rules", name: "Rules", Section: Rules, forManagers: true },
  { path: "review", name: "Review", Section: Review },
  { path: "concepts", name: "Concepts", Section: Concepts },
  { path: "tokens", name: "Tokens", Section: Tokens },
  { path: "usage", name: "Usage", Section: ViewingTotals, forManagers: true },
  { path: "viewings", name: "Viewings", Section: Viewings },
  { path: "audit", name: "Audit log", Section: Audit },
];

/** @param {{section?: string}} props */
export function AdminPage({ section }) {
  if (!actsAsManager()) {
    return html`<${Empty} icon="Lock" title="For administrators">
      <p>This page needs the admin role, or a collection to manage.</p>
    <//>`;
  }
  const sections = SECTIONS.filter(({ forManagers }) => forManagers || actsAsAdmin());
  const shown = sections.find(({ path }) => path === section) ?? sections[0];
  const links = sections.map(({ path, name }) => ({
    name,
    href: link(`admin/${path}`),
    current: path === shown.path,
  }));
  return html`<div class="page stack loose">
    <${Tabs} label="Administration" links=${links} />
    <${shown.Section} />
  </div>`;
}
