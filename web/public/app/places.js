// Where the user was on each page of the tab's history, so that Back and a reload lead there.
import { usePages } from "./loading.js";
import { isOfThisTurn, route } from "./route.js";
import { tabStorage } from "./storage.js";

/**
 * @typedef {object} Place
 * @property {number} [scroll]
 * @property {string} [link] The address of the one that had the focus.
 * @property {number} [shown] Items of a long list.
 * @property {number} [time] In a video.
 */

const MOST_KEPT = 50; // browsers keep no longer a history
const LARGEST_PAGE = 1000;

/** @type {Map<string, Place>} */
const places = new Map(JSON.parse(tabStorage.getItem("places") ?? "[]"));
let shown = here();

history.scrollRestoration = "manual";
route.listen(() => {
  if (shown !== here()) leave(); // the old page is still drawn
  shown = here();
});
addEventListener("pagehide", () => {
  leave();
  const kept = [...places].filter(([entry]) => isOfThisTurn(entry)).slice(-MOST_KEPT);
  tabStorage.setItem("places", JSON.stringify(kept));
});

export function here() {
  const place = places.get(route.value.entry) ?? {};
  places.set(route.value.entry, place);
  return place;
}

function leave() {
  shown.scroll = scrollY;
  shown.link = document.activeElement?.closest(".card > a")?.getAttribute("href") ?? undefined;
}

/**
 * To the top of a new page. On an old one, it holds the place until all has loaded or the user acts.
 * @returns {() => void} Gives that up.
 */
export function returnToPlace() {
  const { scroll = 0, link } = here();
  const over = new AbortController();
  function hold() {
    if (over.signal.aborted) return;
    scrollTo(0, scroll);
    if (document.querySelector(".skeleton, [aria-busy=true]")) return requestAnimationFrame(hold);
    const card = link && document.querySelector(`.card > a[href="${CSS.escape(link)}"]`);
    if (card instanceof HTMLElement) card.focus({ preventScroll: true });
  }
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => over.abort(), { signal: over.signal });
  }
  if (scroll || link) requestAnimationFrame(hold);
  else scrollTo(0, 0);
  return () => over.abort();
}

/**
 * As `usePages`, for a page's main list, which comes back as long as it was left.
 * @template {{nextPageToken: string}} T
 * @param {(size: number, pageToken: string, signal?: AbortSignal) => Promise<T>} load
 * @param {number} pageSize
 * @param {unknown[]} inputs
 */
export function useLongList(load, pageSize, inputs) {
  const place = here();
  return usePages(async (pageToken, signal) => {
    const before = place.shown ?? pageSize;
    const size = pageToken ? pageSize : Math.min(before, LARGEST_PAGE);
    const page = await load(size, pageToken, signal);
    place.shown = pageToken ? before + size : size;
    return page;
  }, inputs);
}
