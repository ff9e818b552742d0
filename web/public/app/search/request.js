// The parameters of the search page's link, and the request that they stand for.
import { ApiError, base64, call } from "../api.js";

export const EXAMPLES = ["like", "picture", "file"];
/** What is looked for. A new search replaces these, and keeps the filters. */
export const QUERY = ["q", ...EXAMPLES, "space", "loose", "right", "wrong"];
/** The filters that have a form of their own. */
export const DETAILS = ["collection", "channel", "from", "until", "min", "max"];
/** What must come after a hit. */
export const SEQUEL = ["then", "within"];
export const FILTERS = ["concept", "tag", "event", "video", ...DETAILS, ...SEQUEL];

const LINKED_PICTURE_SIDE = 320; // the model sees 224 pixels
const MAX_FILE_BYTES = 20 << 20; // in base64 it still fits a request
const DAY_MILLISECONDS = 86_400_000;

/** @type {File | undefined} */
let keptFile;

/** @param {string[]} names */
export function cleared(names) {
  return Object.fromEntries(names.map((name) => [name, ""]));
}

/**
 * Whether the search only puts the shots in order, so that every one is a hit.
 * @param {URLSearchParams} params
 */
export function ranksAll(params) {
  return ["like", "picture", "loose", "right"].some((name) => params.has(name));
}

/**
 * A picture is shrunk to travel in the link. A clip stays in this tab, and the link names it.
 * @param {File} file
 * @returns {Promise<import("../route.js").Changes>}
 */
export async function fileParams(file) {
  const bitmap = await createImageBitmap(file).catch(() => undefined);
  if (bitmap) return { picture: await base64(await shrunk(bitmap)) };
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(`A clip to search by is ${MAX_FILE_BYTES >> 20} MB at most. Cut it shorter.`);
  }
  keptFile = file;
  return { file: file.name };
}

/** @param {ImageBitmap} bitmap */
function shrunk(bitmap) {
  const scale = Math.min(1, LINKED_PICTURE_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = new OffscreenCanvas(width, height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, width, height);
  pen.drawImage(bitmap, 0, 0, width, height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
}

/** @param {string | undefined} name */
async function fileExample(name) {
  if (!name) return {};
  if (keptFile?.name !== name) {
    throw new ApiError("invalid_argument", `A link cannot hold a clip. Drop “${name}” here again.`);
  }
  return { [keptFile.type.startsWith("image/") ? "image" : "clip"]: await base64(keptFile) };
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
  const number = (/** @type {string} */ name) => (text(name) ? Number(text(name)) : undefined);
  /** @type {(name: string, daysLater: number) => string | undefined} */
  const midnight = (name, daysLater) =>
    text(name) && new Date(Date.parse(text(name) ?? "") + daysLater * DAY_MILLISECONDS).toJSON();
  return {
    text: text("q"),
    shotId: text("like"),
    image: text("picture"),
    ...(await fileExample(text("file"))),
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
