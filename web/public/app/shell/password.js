import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { ask } from "../parts/dialog.js";
import { Field } from "../parts/form.js";
import { tell } from "../parts/notices.js";

export function askForOwnPassword() {
  /** @type {(label: string, name: string, autocomplete: string) => unknown} */
  const field = (label, name, autocomplete) =>
    html`<${Field} label=${label} name=${name} type="password" required autocomplete=${autocomplete} />`;
  ask({
    title: "Change your password",
    verb: "Change it",
    content: html`${field("Current password", "current", "current-password")}
      ${field("New password", "new", "new-password")}
      ${field("New password again", "again", "new-password")}
      <small>This ends your other sessions and your tokens. Any share links of yours wait until you resume them.</small>`,
    async submit(answers) {
      const [oldPassword, newPassword] = [answers.text("current"), answers.text("new")];
      if (newPassword !== answers.text("again")) throw new Error("The new passwords differ.");
      await call("Auth.ChangePassword", { oldPassword, newPassword });
      tell("Your password is changed.");
    },
  });
}
