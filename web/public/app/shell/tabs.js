// A browser's tabs share one cookie, so they tell each other whose it is, and what they change.
import { changes } from "../api.js";

const [users, edits] = ["user", "edit"].map((name) => new BroadcastChannel(name));
let isBehind = false;

changes.listen(() => changes.value.isOwn && edits.postMessage(""));
edits.onmessage = () => {
  isBehind = true;
  catchUp();
};
document.addEventListener("visibilitychange", catchUp);
// A page that the browser had put away has heard none of this.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

function catchUp() {
  if (!isBehind || document.hidden) return;
  isBehind = false;
  changes.set({ isOwn: false });
}

/** @param {string} user */
export function announceUser(user) {
  users.postMessage(user);
}

/** @param {(user: string) => void} listener */
export function onUserOfAnotherTab(listener) {
  users.onmessage = ({ data }) => listener(data);
}
