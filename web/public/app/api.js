import { withParams } from "./route.js";
import { NOBODY, session, viewedAs } from "./session.js";
import { Store } from "./store.js";

/**
 * A message in which any field may be left out.
 * @template T
 * @typedef {T extends object ? {[K in keyof T]?: Some<T[K]>} : T} Some
 */

export const PAGE_HEADER = "shotbase-page";
export const UNREACHABLE = "The server cannot be reached. Check your connection.";

const FOR_THE_COMMAND_LINE = / On the command line.*/s;
const READS = /\.(Get|List|Search|Browse|Explain|Open|WhoAmI)/;
const OF_A_PROXY = [502, 503, 504];

/** Set anew when this tab or another has changed the library. What counts things loads again. */
export const changes = new Store({ isOwn: false });

/** @type {Record<string, string>} Headers that stand in for a session, on a share link's page. */
export const credentials = {};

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
    return new ApiError(code, message.replace(FOR_THE_COMMAND_LINE, ""));
  } catch {
    if (OF_A_PROXY.includes(status)) {
      return new ApiError("unavailable", "The server does not answer. It may be starting again.");
    }
    return new ApiError("unknown", `The server answered with status ${status}.`);
  }
}

/**
 * @param {string} address
 * @param {RequestInit} options
 */
export async function send(address, options = {}) {
  const headers = { [PAGE_HEADER]: "1", ...credentials, ...options.headers };
  const response = await fetch(address, { ...options, headers }).catch(lostConnection);
  if (!response.ok) throw refusal(response.status, await response.text().catch(lostConnection));
  return response;
}

/** @returns {never} */
function lostConnection() {
  throw new ApiError("unreachable", UNREACHABLE);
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
  const response = await send(callAddress(name), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
    signal,
  });
  const answer = await response.json().catch(lostConnection);
  if (!READS.test(name) && !Reflect.get(Object(request), "dryRun")) changes.set({ isOwn: true });
  return answer;
}

/**
 * As `call`, for one with many responses. Each is framed by a flag and its length.
 * @template {keyof Api.Calls} Name
 * @param {Name} name
 * @param {Some<Api.Calls[Name][0]>} request
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<Api.Calls[Name][1]>}
 */
export async function* callStream(name, request, signal) {
  const [message, frame] = [new Blob([JSON.stringify(request)]), new DataView(new ArrayBuffer(5))];
  frame.setUint32(1, message.size);
  const response = await send(callAddress(name), {
    method: "POST",
    headers: { "content-type": "application/connect+json" },
    body: new Blob([frame, message]),
    signal,
  });
  const reader = response.body?.getReader();
  let unread = new Uint8Array();
  /** @param {number} count */
  async function take(count) {
    const taken = new Uint8Array(count);
    for (let filled = 0; filled < count; ) {
      if (!unread.length) {
        const more = await reader?.read().catch(() => undefined);
        if (!more?.value) throw new ApiError("aborted", "The answer broke off. Try again.");
        unread = more.value;
      }
      const part = unread.subarray(0, count - filled);
      taken.set(part, filled);
      [filled, unread] = [filled + part.length, unread.subarray(part.length)];
    }
    return taken;
  }
  for (;;) {
    const header = new DataView((await take(5)).buffer);
    const body = JSON.parse(new TextDecoder().decode(await take(header.getUint32(1))));
    if (!header.getUint8(0)) yield body;
    else if (!body.error) return;
    else
      throw refusal(body.error.code === "unauthenticated" ? 401 : 200, JSON.stringify(body.error));
  }
}

/** @param {string} name */
function callAddress(name) {
  return viewed(`/shotbase.v1.${name.replace(".", "/")}`);
}

/**
 * Fetched before it is saved, so that a refusal shows as a message and not as a broken file.
 * @param {string} address
 * @param {string} name
 */
export async function download(address, name) {
  const file = await (await send(viewed(address))).blob().catch(() => {
    throw new ApiError("aborted", "The download broke off, and nothing was saved. Try again.");
  });
  saveFile(file, name);
}

/**
 * @param {Blob} file
 * @param {string} name
 */
export function saveFile(file, name) {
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
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
