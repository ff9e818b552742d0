import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useFirst, useLoad } from "../loading.js";
import { Button, Choices, More } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { Field, Select } from "../parts/form.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { route } from "../route.js";
import { inUtc } from "../wording.js";
import { reveal } from "./secret.js";

const SIGN_IN = "login"; // the label of a token that a password has earned
const KINDS = Object.entries({ "": "For programs", [SIGN_IN]: "Sign-ins" });

export function Tokens() {
  const signIns = route.use().params.has("kind");
  const all = useLoad((signal) => call("Admin.ListTokens", {}, signal), []);
  const tokens = all.value?.tokens.filter(({ label }) => (label === SIGN_IN) === signIns) ?? [];
  const { first, more } = useFirst(tokens.reverse());
  return html`
    <${Heading} title="Tokens" note="A program that holds a token sees what its user sees.">
      <${Button} look="primary" icon="Plus" action=${() => askForToken(all.reload)}>Create a token<//>
    <//>
    <${Choices} label="Kinds of token" name="kind" options=${KINDS} />
    ${loaded(all, () =>
      first.length
        ? html`${tokenTable(first, all.reload)}<${More} more=${more} />`
        : html`<${Empty} icon="Lock" title="No tokens">
          <p>Create one for each program, so that each can be revoked alone.</p>
        <//>`,
    )}`;
}

/**
 * @param {Api.Token[]} tokens
 * @param {() => void} reload
 */
function tokenTable(tokens, reload) {
  /** @param {Api.Token} token */
  const resume = ({ tokenId }) => call("Admin.ResumeTokens", { tokenId }).then(reload);
  return table(
    "Tokens",
    tokens,
    {
      User: ({ user }) => html`<strong dir="auto">${user}</strong>`,
      Label: ({ label, suspended }) =>
        html`<div class="row">${label}${suspended && html`<span class="badge warn">Suspended</span>`}</div>`,
      Id: ({ tokenId }) => html`<code>${tokenId}</code>`,
      Created: ({ created }) => html`<time>${inUtc(created)}</time>`,
      Expires: ({ expires }) => html`<time>${inUtc(expires) || "Never"}</time>`,
      Actions: (token) => html`<div class="row">
        ${token.suspended && html`<${Button} look="quiet" action=${() => resume(token)}>Resume<//>`}
        <${Button} look="quiet" action=${() => askToRevoke(token, reload)}>Revoke<//>
      </div>`,
    },
    (token) => token.tokenId,
  );
}

/** @param {() => void} reload */
async function askForToken(reload) {
  const { users } = await call("Admin.ListUsers", {});
  const names = [["", "Choose a user"], ...users.map(({ name }) => [name, name])];
  ask({
    title: "Create a token",
    verb: "Create",
    content: html`<${Select} label="User" name="user" options=${names} required />
      <${Field} label="Label" name="label" hint="What it is for." />
      <${Field} label="Expires, in UTC" name="expires" type="datetime-local"
        hint="Leave it empty, and the token lasts until it is revoked." />`,
    async submit(answers) {
      const [user, label] = [answers.text("user"), answers.given("label")];
      const expires = answers.timestamp("expires");
      const { token } = await call("Admin.CreateToken", { user, label, expires });
      reload();
      reveal(`A token for ${user}`, token);
    },
  });
}

/**
 * @param {Api.Token} token
 * @param {() => void} reload
 */
function askToRevoke({ tokenId, user }, reload) {
  ask({
    title: `Revoke this token of ${user}?`,
    verb: "Revoke",
    look: "danger",
    content: html`<p>Whoever holds it is refused from their next request.</p>`,
    submit: () => call("Admin.RevokeToken", { tokenId }).then(reload),
  });
}
