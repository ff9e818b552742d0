import { route } from "./route.js";
import { Store } from "./store.js";

/** @type {Api.WhoAmIResponse} */
export const NOBODY = { user: "", roles: [], isAdmin: false, signOn: "", isExternal: false };

export const session = new Store(NOBODY);

/** The user through whose eyes an administrator is looking, if any. */
export function viewedAs() {
  return session.value.isAdmin ? (route.value.params.get("as") ?? "") : "";
}

export function actsAsAdmin() {
  return session.value.isAdmin && !viewedAs();
}

const LEVELS = ["none", "find", "preview", "play", "export"];

/**
 * Only spares the user a refusal: the server decides.
 * @param {"preview" | "play" | "export"} level
 * @param {{level: string}} shot
 */
export function may(level, shot) {
  return LEVELS.indexOf(shot.level) >= LEVELS.indexOf(level);
}
