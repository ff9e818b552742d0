import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useFirst } from "../loading.js";
import { Button, More } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { Checks, Field, Finder } from "../parts/form.js";
import { Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, route } from "../route.js";
import { session } from "../session.js";
import { askForOwnPassword } from "../shell/password.js";
import { capitalised, counted, inUtc } from "../wording.js";
import { ADMIN, useAccess } from "./access.js";
import { reveal } from "./secret.js";

/** @typedef {import("./access.js").Access} Access */

export function People() {
  return loaded(
    useAccess(),
    (access) => html`
    <${Heading} title="Users and roles" note="A user sees nothing until a rule allows it.">
      <${Finder} label="Find by name or role" name="name" />
      <${Button} icon="Plus" action=${() => askForRole(access)}>Add a role<//>
      <${Button} icon="Plus" look="primary" action=${() => askForUser(access)}>Add a user<//>
    <//>
    <${Users} access=${access} />
    <h2>Roles</h2>
    ${roleTable(access)}`,
  );
}

/** @param {string[]} names */
function badges(names) {
  return html`<span class="row">${names.map((name) => html`<span class="badge">${name}</span>`)}</span>`;
}

/** @param {{access: Access}} props */
function Users({ access }) {
  const wanted = route.use().params.get("name")?.toLowerCase() ?? "";
  const { first, more } = useFirst(
    access.users.filter(({ name, fullName, state, roles }) =>
      [name, fullName, state, ...roles].some((text) => text.toLowerCase().includes(wanted)),
    ),
  );
  return html`${userTable(access, first)}<${More} more=${more} />`;
}

/**
 * @param {Access} access
 * @param {Api.User[]} users
 */
function userTable(access, users) {
  return table(
    "Users",
    users,
    {
      User: ({ name, fullName }) =>
        html`<strong dir="auto">${name}</strong> <bdi class="muted">${fullName}</bdi>`,
      Roles: ({ roles }) => (roles.length ? badges(roles) : html`<span class="muted">None</span>`),
      Account: accountState,
      Actions: (user) => html`
      ${
        !user.roles.includes(ADMIN) &&
        html`<${Button} look="quiet" icon="Eye" href=${link("", { as: user.name })}>View as<//>`
      }
      <${Button} look="quiet" action=${() => askForRoles(access, user)}>Roles<//>
      ${!user.issuer && html`<${Button} look="quiet" action=${() => askForPassword(user.name)}>Password<//>`}
      <${Button} look="quiet" action=${() => askForLimits(access, user)}>Limits<//>
      <${Button} look="quiet" icon="Trash2" label="Remove ${user.name}"
        action=${() => askToRemove(access, "Admin.RemoveUser", user.name)} />`,
    },
    (user) => user.name,
  );
}

/** @param {Api.User} user */
function accountState({ state, issuer, expires }) {
  if (state !== "active") return html`<span class="badge bad">${capitalised(state)}</span>`;
  const way = issuer ? "Single sign-on" : "Local";
  return html`<span class="muted">${way}${expires && `, until ${inUtc(expires)}`}</span>`;
}

/** @param {Access} access */
function roleTable(access) {
  return table(
    "Roles",
    [{ name: ADMIN, inherits: [], groups: [], shares: true }, ...access.policy.roles],
    {
      Role: ({ name }) => html`<strong dir="auto">${name}</strong>`,
      Inherits: ({ name, inherits }) =>
        name === ADMIN
          ? html`<span class="muted">Sees and manages everything</span>`
          : badges(inherits),
      Groups: ({ groups }) => badges(groups),
      "Makes links": ({ shares }) => shares && "Yes",
      "Held by": ({ name }) =>
        counted(access.users.filter(({ roles }) => roles.includes(name)).length, "user"),
      Actions: ({ name }) =>
        name !== ADMIN &&
        html`<${Button} look="quiet" icon="Trash2"
      label="Remove ${name}" action=${() => askToRemove(access, "Admin.RemoveRole", name)} />`,
    },
    (role) => role.name,
  );
}

const passwordField = () => html`<${Field} label="Password" name="password" type="password"
  autocomplete="new-password" hint="Leave it empty to have one generated." />`;

/** @param {string} [value] */
const expiryField = (value) => html`<${Field} label="Expires, in UTC" name="expires" value=${value}
  type="datetime-local" hint="Leave it empty, and the account lasts." />`;

/** @param {Access} access */
function askForUser({ roles, reload }) {
  ask({
    title: "Add a user",
    verb: "Add",
    content: html`<${Field} label="Name" name="name" required />
      <${Checks} label="Roles" name="roles" options=${[...roles, ADMIN]} />
      ${passwordField()}${expiryField()}`,
    async submit(answers) {
      const [name, password] = [answers.text("name").trim(), answers.text("password") || undefined];
      const [roles, expires] = [answers.all("roles"), answers.timestamp("expires")];
      const added = await call("Admin.AddUser", { name, password, roles, expires });
      reload();
      if (added.password) reveal(`The password of ${name}`, added.password);
    },
  });
}

/** @param {string} name */
function askForPassword(name) {
  if (name === session.value.user) return askForOwnPassword();
  ask({
    title: `A new password for ${name}`,
    verb: "Set it",
    content: html`${passwordField()}<small>This ends every session and token of the user, and suspends their share links.</small>`,
    async submit(answers) {
      const password = answers.text("password") || undefined;
      const set = await call("Admin.SetPassword", { name, password });
      if (set.password) reveal(`The password of ${name}`, set.password);
    },
  });
}

/**
 * @param {Access} access
 * @param {Api.User} user
 */
function askForRoles({ roles, reload }, { name, givenRoles, issuer, groups }) {
  ask({
    title: `The roles of ${name}`,
    verb: "Save",
    content: html`<${Checks} label="Roles" name="roles" options=${[...roles, ADMIN]} chosen=${givenRoles} />
      ${
        issuer &&
        html`<small>These add to the roles of their groups at the provider:
        ${" "}${groups.join(", ") || "none"}.</small>`
      }`,
    submit: (answers) => call("Admin.SetRoles", { name, roles: answers.all("roles") }).then(reload),
  });
}

/**
 * @param {Access} access
 * @param {Api.User} user
 */
function askForLimits({ reload }, { name, state, expires }) {
  const [wasDisabled, ended] = [state === "disabled", expires?.slice(0, 16)];
  ask({
    title: `The account of ${name}`,
    verb: "Save",
    content: html`${expiryField(ended)}
      <${Checks} label="State" name="disabled" options=${["Disabled"]} chosen=${state === "disabled" ? ["Disabled"] : []} />
      <small>Disabling ends every session and token of the user, and suspends their share links.</small>`,
    async submit(answers) {
      const disabled = !!answers.given("disabled");
      if (answers.given("expires") !== ended) {
        await call("Admin.SetExpiry", { name, expires: answers.timestamp("expires") });
      }
      if (disabled !== wasDisabled) await call("Admin.SetDisabled", { name, disabled });
      reload();
    },
  });
}

/** @param {Access} access */
function askForRole({ roles, reload }) {
  ask({
    title: "Add a role",
    verb: "Add",
    content: html`<${Field} label="Name" name="name" required />
      <${Checks} label="Inherits the rules of" name="inherits" options=${roles} />
      <${Field} label="Groups of the sign-on provider" name="groups" tag="textarea" rows="2"
        hint="One on each line. Their members get this role." />
      <${Checks} label="Sharing" name="shares" options=${["May make share links"]} />`,
    submit(answers) {
      const groups = answers.lines("groups");
      const role = { name: answers.given("name"), inherits: answers.all("inherits"), groups };
      const shares = !!answers.given("shares");
      return call("Admin.AddRole", { role: { ...role, shares } }).then(reload);
    },
  });
}

/**
 * @param {Access} access
 * @param {"Admin.RemoveUser" | "Admin.RemoveRole"} removal
 * @param {string} name
 */
function askToRemove({ reload }, removal, name) {
  ask({
    title: `Remove ${name}?`,
    verb: "Remove",
    look: "danger",
    content: html`<p>This cannot be undone. The audit log keeps its entries.</p>`,
    submit: () => call(removal, { name }).then(reload),
  });
}
