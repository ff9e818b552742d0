// The ways from the first page to each role's own work.
import { html } from "../../vendor/preact.js";
import { call, changes } from "../api.js";
import { useLoad } from "../loading.js";
import { Icon } from "../parts/icon.js";
import { link } from "../route.js";
import { actsAsAdmin, actsAsManager, session, viewedAs } from "../session.js";
import { habits } from "../video/habits.js";
import { clock, counted } from "../wording.js";

/**
 * @typedef {{title: string, note: string, href: string, isUrgent?: boolean}} Sign
 * @typedef {Sign & {icon: import("../parts/icon.js").IconName, news?: (signal: AbortSignal) => Promise<Partial<Sign> | undefined>}} Way
 */

export function Home() {
  return html`<nav class="ways" aria-label="Your work">
    ${waysOfRole().map((way) => html`<${Signpost} key=${way.title} way=${way} />`)}
  </nav>`;
}

/** @param {{way: Way}} props It leads there at once, and tells its news when that has come. */
function Signpost({ way }) {
  const news = useLoad(async (signal) => way.news?.(signal), [changes.use()]).value;
  const { icon, title, note, href, isUrgent } = { ...way, ...news };
  return html`<a class=${isUrgent ? "panel urgent" : "panel"} href=${href}>
    <${Icon} name=${icon} /><strong class="line" dir="auto">${title}</strong>${" "}
    <small class="line" dir="auto">${note}</small>
  </a>`;
}

/** @returns {Way[]} */
function waysOfRole() {
  const [collection] = session.value.manages;
  /** @type {(icon: Way["icon"], title: string, note: string, path: string, news?: Way["news"]) => Way} */
  const way = (icon, title, note, path, news) => ({ icon, title, note, href: link(path), news });
  const adding = way(
    "Upload",
    "Add footage",
    collection ? `To ${collection}` : "And follow its mining",
    "admin/jobs",
    jobNews,
  );
  const opening = way(
    "Lock",
    "Decide who sees what",
    "With a dry run before each change",
    "admin/rules",
  );
  const watching = way("Play", "Watch", "From start to end, or as a skim", "videos", lastPlace);
  if (actsAsAdmin()) {
    return [
      adding,
      opening,
      way("Eye", "Settle doubts", "Where the detector is unsure", "admin/review", reviewNews),
    ];
  }
  if (actsAsManager()) return [adding, opening, watching];
  return [
    watching,
    way("Film", "Collect clips", "Your own, and those shared with you", "playlists", firstPlaylist),
    way("Orbit", "Wander", "From each shot to related ones", "threads"),
  ];
}

/** @param {AbortSignal} signal */
async function jobNews(signal) {
  const {
    failed,
    queued = 0,
    running = 0,
  } = (await call("Jobs.ListJobs", { pageSize: 1 }, signal)).counts;
  if (failed) {
    const href = link("admin/jobs", { state: "failed" });
    return { note: `${counted(failed, "job")} failed`, href, isUrgent: true };
  }
  return queued + running ? { note: `${counted(queued + running, "job")} under way` } : undefined;
}

/** @param {AbortSignal} signal */
async function reviewNews(signal) {
  const [items, held] = await Promise.all([
    call("Review.ListReviewItems", { pageSize: 1 }, signal),
    call("Library.ListVideos", { state: "held", pageSize: 1 }, signal),
  ]);
  const waiting = items.total + held.total;
  return {
    note: waiting ? `${counted(waiting, "item")} waiting` : "Nothing is waiting",
    isUrgent: waiting > 0,
  };
}

/** @param {AbortSignal} signal */
async function lastPlace(signal) {
  const [containing, time = 0] = (!viewedAs() && habits().places.at(-1)) || [];
  const [video] = containing
    ? (await call("Library.ListVideos", { containing }, signal)).videos
    : [];
  if (!video) return undefined;
  const note = `${clock(time)} in ${video.title || video.name}`;
  return { title: "Continue watching", note, href: link(`videos/${video.videoId}`) };
}

/** @param {AbortSignal} signal */
async function firstPlaylist(signal) {
  const [first] = (await call("Playlists.ListPlaylists", { pageSize: 1 }, signal)).playlists;
  if (!first) return undefined;
  const note = `A playlist of ${counted(first.clipCount, "clip")}, by ${first.owner}`;
  return { title: first.title, note, href: link(`playlists/${first.playlistId}`) };
}
