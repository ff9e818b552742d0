// A picture is shrunk to travel in the search's link. A clip stays in this tab, and the link names
// it. So does a "still": a picture that only the server can read, such as a TIFF.
import { ApiError, base64 } from "../api.js";
import { shrunk } from "../parts/shrinking.js";

const MAX_FILE_BYTES = 20 << 20; // in base64 it still fits a request
const TIFF_SIGNATURES = ["II*\0", "MM\0*"];

/** @type {Map<string, File>} By a key of their own, since two may have one name. */
const kept = new Map();

/**
 * @param {File} file
 * @returns {Promise<import("../route.js").Changes>}
 */
export async function fileParams(file) {
  const picture = await shrunk(file);
  if (picture) return { picture };
  const isStill =
    file.type.startsWith("image/") || TIFF_SIGNATURES.includes(await file.slice(0, 4).text());
  if (file.size > MAX_FILE_BYTES) {
    const remedy = isStill ? "Save it as a JPEG." : "Cut it shorter.";
    throw new Error(`“${file.name}” is over ${MAX_FILE_BYTES >> 20} MB. ${remedy}`);
  }
  const key = Math.random().toString(36).slice(2);
  kept.set(key, file);
  return { [isStill ? "still" : "clip"]: file.name, file: key };
}

/**
 * As a field of a request.
 * @param {URLSearchParams} params
 */
export async function fileExample(params) {
  const name = params.get("still") ?? params.get("clip");
  if (!name) return {};
  const file = kept.get(params.get("file") ?? "");
  if (!file) {
    throw new ApiError("invalid_argument", `A link cannot hold “${name}”. Drop it here again.`);
  }
  return { [params.has("still") ? "image" : "clip"]: await base64(file) };
}
