import { withParams } from "./route.js";
import { NOBODY, session, viewedAs } from "./session.js";

/**
 * A message in which any field may be left out.
 * @template T
 * @typedef {T extends object ? {[K in keyof T]?: Some<T[K]>} : T} Some
 */

export const PAGE_HEADER = "shotbase-page";
export const UNREACHABLE = "The server cannot be reached.";

export class ApiError extends Error {
  /**
   * @param {string} code Such as "not_found".
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * The error that a refusal stands for. An ended session also brings back the sign-in form.
 * @param {number} status
 * @param {string} body
 */
export function refusal(status, body) {
  if (status === 401 && session.value.user)
    session.set({ ...NOBODY, signOn: session.value.signOn });
  try {
    const { code, message } = JSON.parse(body);
    return new ApiError(code, message);
  } catch {
    return new ApiError("unknown", `The server answered with status ${status}.`);
  }
}

/**
 * @param {string} address
 * @param {RequestInit} options
 */
export async function send(address, options = {}) {
  const headers = { [PAGE_HEADER]: "1", ...options.headers };
  const response = await fetch(address, { ...options, headers }).catch(() => {
    throw new ApiError("unavailable", UNREACHABLE);
  });
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

/**
 * An address on the server, for whoever is being viewed as.
 * @param {string} address
 * @param {import("./route.js").Changes} params
 */
export function viewed(address, params = {}) {
  const [path, query] = address.split("?");
  return withParams(path, new URLSearchParams(query), { ...params, as: viewedAs() });
}

/**
 * @template {keyof Api.Calls} Name
 * @param {Name} name
 * @param {Some<Api.Calls[Name][0]>} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Api.Calls[Name][1]>}
 */
export async function call(name, request, signal) {
  const response = await send(viewed(`/shotbase.v1.${name.replace(".", "/")}`), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
    signal,
  });
  return response.json();
}

/**
 * Fetched before it is saved, so that a refusal shows as a message and not as a broken file.
 * @param {string} address
 * @param {string} name
 * @param {RequestInit} [options]
 */
export async function download(address, name, options) {
  const file = await (await send(viewed(address), options)).blob().catch(() => {
    throw new ApiError("aborted", "The download broke off, and nothing was saved. Try again.");
  });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Bytes as JSON carries them.
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
export function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
