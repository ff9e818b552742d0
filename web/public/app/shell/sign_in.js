import { html, useLayoutEffect, useRef } from "../../vendor/preact.js";
import { isUploading } from "../admin/uploads.js";
import { send } from "../api.js";
import { endTurn, rememberOnly } from "../memory.js";
import { Button } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { Field, Form } from "../parts/form.js";
import { Heading } from "../parts/states.js";
import { session } from "../session.js";
import { capitalised, counted } from "../wording.js";
import { leaveForProvider, noteSignOut, providerFailure, returnFromProvider } from "./provider.js";
import { announceUser, onUserOfAnotherTab } from "./tabs.js";

/** The user whose things this page has held since it was loaded. */
let owner = "";

onUserOfAnotherTab((user) => {
  if (user === session.value.user) return;
  if (session.value.user) beginAnew();
  else resumeSession().catch(beginAnew);
});

export async function resumeSession() {
  await returnFromProvider();
  /** @type {Api.WhoAmIResponse} */
  const found = await (await send("/session")).json();
  announceUser(found.user);
  owner ||= found.user;
  if (found.user && found.user !== owner) beginAnew();
  else {
    if (found.user) rememberOnly(found.user);
    session.set(found);
  }
  return found;
}

/** @param {number} picked Shots in the basket. */
export function askToSignOut(picked) {
  if (!picked && !isUploading()) return signOut();
  const basket = `This browser forgets your ${counted(picked, "picked shot")}.`;
  ask({
    title: "Sign out?",
    verb: "Sign out",
    content: html`${picked > 0 && html`<p>${basket} Export the basket or add it to a playlist first.</p>`}
      ${isUploading() && html`<p>The uploads that are under way end.</p>`}`,
    submit: signOut,
  });
}

async function signOut() {
  await send("/session", { method: "DELETE" });
  endTurn();
  noteSignOut();
  announceUser("");
  beginAnew();
}

/** Loads the page again, so that nothing the user saw stays in it. */
function beginAnew() {
  document.body.hidden = true;
  location.replace("/");
}

/** @param {import("../parts/form.js").Answers} answers */
async function signIn(answers) {
  const body = new URLSearchParams({
    user: answers.text("user").trim(),
    password: answers.text("password"),
  });
  await send("/session", { method: "POST", body });
  if (!(await resumeSession()).user) {
    throw new Error("The browser did not keep the session. Allow cookies for this site.");
  }
}

export function SignIn() {
  const panel = useRef(/** @type {HTMLElement | null} */ (null));
  const { signOn } = session.value;
  const failure = providerFailure.use();
  useLayoutEffect(() => panel.current?.querySelector(signOn ? "button" : "input")?.focus(), []);
  return html`<main class="sign-in">
    <p class="brand">Shotbase</p>
    <div class="panel stack" ref=${panel}>
      <${Heading} title="Sign in" note="Search, skim and follow the shots of your library." />
      ${owner && html`<p class="caution" role="alert">Your sign-in has ended. Sign in again to go on where you were.</p>`}
      ${
        signOn &&
        html`<div class="row">
        <${Button} look="primary" action=${leaveForProvider}>Continue with ${signOn}<//>
      </div>
      ${failure && html`<p class="complaint" role="alert">${capitalised(failure)}</p>`}
      <p class="muted">Or use a local account:</p>`
      }
      <${Form} verb="Sign in" look=${signOn ? "" : "primary"} submit=${signIn}>
        <${Field} label="Name" name="user" required autocomplete="username" autocapitalize="none" />
        <${Field} label="Password" name="password" type="password" required
          autocomplete="current-password" />
      <//>
    </div>
    ${!signOn && html`<small>Ask an administrator for a name and a password. In a new library, the server's output tells the password of “admin”.</small>`}
  </main>`;
}
