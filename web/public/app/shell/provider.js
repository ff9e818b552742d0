// Single sign-on: the way to the provider, and back to this page.
import { send } from "../api.js";
import { step } from "../route.js";
import { Store } from "../store.js";

const ADDRESS = "/session/provider";
const LEFT_FROM = "left-from";
const SIGNED_OUT = "signed-out";

/** Why the last attempt failed, if it did. */
export const providerFailure = new Store("");

/** The provider's own session goes on, and the next person at this browser must not inherit it. */
export function noteSignOut() {
  localStorage.setItem(SIGNED_OUT, "yes");
}

export async function leaveForProvider() {
  const body = new URLSearchParams(localStorage.getItem(SIGNED_OUT) ? { again: "yes" } : {});
  try {
    const { url } = await (await send(ADDRESS, { method: "POST", body })).json();
    sessionStorage.setItem(LEFT_FROM, location.hash);
    location.assign(url);
  } catch (error) {
    providerFailure.set(/** @type {Error} */ (error).message);
  }
}

/** Does nothing unless the page's address holds the provider's answer. */
export async function returnFromProvider() {
  const body = new URLSearchParams(location.search);
  if (!["state", "code", "error"].some((name) => body.has(name))) return;
  step(`/${sessionStorage.getItem(LEFT_FROM) ?? ""}`); // which also keeps the code out of the history
  sessionStorage.removeItem(LEFT_FROM);
  try {
    await send(ADDRESS, { method: "PUT", body });
    localStorage.removeItem(SIGNED_OUT);
  } catch (error) {
    providerFailure.set(/** @type {Error} */ (error).message);
  }
}
