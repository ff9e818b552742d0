import { route } from "./route.js";
import { Store } from "./store.js";

/** @type {Api.WhoAmIResponse} */
export const NOBODY = {
  user: "",
  roles: [],
  isAdmin: false,
  manages: [],
  signOn: "",
  isExternal: false,
};

export const session = new Store(NOBODY);

/** The user through whose eyes an administrator is looking, if any. */
export function viewedAs() {
  return session.value.isAdmin ? (route.value.params.get("as") ?? "") : "";
}

export function actsAsAdmin() {
  return session.value.isAdmin && !viewedAs();
}

/** An administrator, or the manager of some collection. */
export function actsAsManager() {
  return actsAsAdmin() || session.value.manages.length > 0;
}

/** @param {Api.Video} video */
export function manages(video) {
  return video.managed && !viewedAs();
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
