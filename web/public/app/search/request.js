// The parameters of the search page's link, and the request that they stand for.
import { ApiError, call } from "../api.js";
import { fileExample } from "./files.js";

export const EXAMPLES = ["like", "picture", "still", "clip"];
/** What is looked for. A new search replaces these, and keeps the filters. */
export const QUERY = ["q", ...EXAMPLES, "file", "space", "loose", "right", "wrong"];
/** The filters that have a form of their own. */
export const DETAILS = ["collection", "channel", "from", "until", "min", "max"];
/** What must come after a hit. */
export const SEQUEL = ["then", "within"];
export const FILTERS = ["concept", "tag", "event", "video", ...DETAILS, ...SEQUEL];

const DAY_MILLISECONDS = 86_400_000;

/** @param {string[]} names */
export function cleared(names) {
  return Object.fromEntries(names.map((name) => [name, ""]));
}

/**
 * Whether the search only puts the shots in order, so that every one is a hit.
 * @param {URLSearchParams} params
 */
export function ranksAll(params) {
  return ["like", "picture", "still", "loose", "right"].some((name) => params.has(name));
}

/**
 * @param {URLSearchParams} params
 * @param {{k?: number, pageToken?: string, counts?: boolean, onlyCounts?: boolean}} options
 * @param {AbortSignal} [signal]
 */
export async function search(params, options, signal) {
  return call("Library.Search", { ...(await searchRequest(params)), ...options }, signal);
}

/**
 * @param {URLSearchParams} params
 * @returns {Promise<import("../api.js").Some<Api.SearchRequest>>}
 */
async function searchRequest(params) {
  const text = (/** @type {string} */ name) => params.get(name) || undefined;
  /** @type {(name: string, read?: (text: string) => number) => number | undefined} */
  const number = (name, read = Number) => {
    const given = text(name);
    if (!given) return undefined;
    if (Number.isFinite(read(given))) return read(given);
    throw new ApiError("invalid_argument", `This link's filter “${name}=${given}” cannot be read.`);
  };
  /** @type {(name: string, daysLater: number) => string | undefined} */
  const midnight = (name, daysLater) =>
    text(name) && new Date((number(name, Date.parse) ?? 0) + daysLater * DAY_MILLISECONDS).toJSON();
  return {
    text: text("q"),
    shotId: text("like"),
    image: text("picture"),
    ...(await fileExample(params)),
    space: text("space"),
    loose: params.has("loose"),
    right: params.getAll("right"),
    wrong: params.getAll("wrong"),
    concept: [text("concept"), text("tag")].filter(Boolean).join(" and "),
    event: text("event"),
    video: text("video"),
    collection: text("collection"),
    channel: text("channel"),
    airedFrom: midnight("from", 0),
    airedUntil: midnight("until", 1),
    // A search needs an example or a filter, and every shot passes this one.
    minDuration: number("min") ?? (["q", ...EXAMPLES].some(text) ? undefined : 0),
    maxDuration: number("max"),
    // biome-ignore lint/suspicious/noThenProperty: it is no function, so `await` passes over it
    then: text("then") ? { search: { text: text("then") }, within: number("within") } : undefined,
    groupBy: text("group"),
  };
}
