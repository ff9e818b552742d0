// Values as people read them.

/** @type {Record<string, string>} */
export const EVENTS = {
  presentation: "Presentation",
  dialog: "Dialog",
  clinical_operation: "Clinical operation",
  other: "Other",
};

/**
 * Such as 1:05 or 2:01:05.
 * @param {number} seconds
 */
export function clock(seconds) {
  const whole = Math.floor(seconds + 0.005);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (/** @type {number} */ value) => String(value).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

/**
 * To the millisecond, such as 1:05.04.
 * @param {number} seconds
 */
export function exactClock(seconds) {
  const [whole, fraction] = seconds.toFixed(3).split(".");
  return clock(Number(whole)) + `.${fraction}`.replace(/[.]?0+$/, "");
}

/** @param {{start: number, end: number}} span */
export function range({ start, end }) {
  return `${clock(start)}–${clock(Math.max(end, Math.floor(start) + 1))}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * The last step of a concept's path.
 * @param {string} path
 */
export function conceptName(path) {
  return capitalised(path.slice(path.lastIndexOf("/") + 1).replaceAll("_", " "));
}

/** @param {string} path */
export function conceptTrail(path) {
  return path.split("/").map(conceptName).join(" › ");
}

/** @param {Api.Shot} shot */
export function titleOf(shot) {
  return shot.title || shot.video;
}

/** @param {Api.Shot} shot */
export function shotName(shot) {
  return `${conceptName(shot.concept)}, ${titleOf(shot)} at ${clock(shot.start)}`;
}

/** @param {string | undefined} timestamp */
export function dateAndTime(timestamp) {
  if (!timestamp) return "";
  return new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/**
 * For a moment that is typed, or filtered by, in UTC.
 * @param {string | undefined} timestamp
 */
export function inUtc(timestamp) {
  if (!timestamp) return "";
  const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
  return `${new Date(timestamp).toLocaleString([], style)} UTC`;
}

/** @param {number} fraction */
export function percent(fraction) {
  return `${Math.round(100 * fraction)}%`;
}
