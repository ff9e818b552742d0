// Sends a file part by part, so that a broken connection costs one part at most.
import { ApiError, base64, call, PAGE_HEADER, refusal, UNREACHABLE, viewed } from "../api.js";

const PATIENCE_MS = 600_000; // without an answer
const SILENCE_MS = 60_000; // after which a connection counts as broken
const PAUSE_MS = 1000;
const PASSING = [0, 408, 429, 502, 503, 504];

/** @typedef {(sent: number, isWaiting: boolean) => void} Report */

/**
 * @param {File} file
 * @param {File[]} tracks
 * @param {{hold: boolean, collection: string, title: string}} said
 * @param {AbortSignal} signal
 * @param {Report} report
 */
export async function sendFile(file, tracks, said, signal, report) {
  const subtitles = await Promise.all(
    tracks.map(async (track) => ({ name: track.name, content: await base64(track) })),
  );
  const opening = { ...said, name: file.name, size: String(file.size), subtitles };
  let state = await call("Jobs.StartUpload", opening, signal);
  try {
    let failingSince = 0;
    while (!state.job) {
      signal.throwIfAborted();
      const offset = Number(state.received);
      // Read first, so that a file that has gone is not taken for a broken connection.
      const part = await file.slice(offset, offset + state.partBytes).arrayBuffer();
      const address = viewed(`/uploads/${state.uploadId}`, { offset: String(offset) });
      const { status, responseText } = await put(address, part, signal, (sent) =>
        report((offset + sent) / file.size, failingSince > 0),
      );
      failingSince = status === 200 ? 0 : failingSince || Date.now();
      if (status === 200) state = JSON.parse(responseText);
      else if (!PASSING.includes(status) || Date.now() - failingSince > PATIENCE_MS)
        throw status ? refusal(status, responseText) : new ApiError("unreachable", UNREACHABLE);
      report(Number(state.received) / file.size, failingSince > 0);
      if (!state.job && !signal.aborted && Number(state.received) === offset)
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  } catch (error) {
    call("Jobs.CancelUpload", { uploadId: state.uploadId }).catch(() => {}); // or it expires
    throw error;
  }
}

/**
 * By XMLHttpRequest, since fetch does not report how much has been sent.
 * @param {string} address
 * @param {ArrayBuffer} part
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} onSent
 * @returns {Promise<XMLHttpRequest>}
 */
function put(address, part, signal, onSent) {
  const request = new XMLHttpRequest();
  const abort = () => request.abort();
  let silence = setTimeout(abort, SILENCE_MS);
  signal.addEventListener("abort", abort);
  request.open("PUT", address);
  request.setRequestHeader(PAGE_HEADER, "1");
  request.upload.onprogress = ({ loaded }) => {
    clearTimeout(silence);
    silence = setTimeout(abort, SILENCE_MS);
    onSent(loaded);
  };
  return new Promise((resolve) => {
    request.onloadend = () => {
      clearTimeout(silence);
      signal.removeEventListener("abort", abort);
      resolve(request);
    };
    request.send(part);
    if (signal.aborted) abort();
  });
}
