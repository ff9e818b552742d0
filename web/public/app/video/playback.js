import { ApiError, call, credentials, refusal, UNREACHABLE, viewed } from "../api.js";
import { Store } from "../store.js";
import { keepPlace, placeIn } from "./habits.js";
import { playTime, sourceTime } from "./reel.js";

// A short buffer lets a revocation take hold soon.
const BUFFER_SECONDS = 6;
const INTO_THE_FRAME = 0.02; // a seek to the very cut may show the frame before it
const REVOKED = [403, 404, 409];
const REFUSALS = [401, ...REVOKED];
const CLOCK_AT_START = 1; // seconds on the clock of the server's segments
const BUSY = 429;
const UNAVAILABLE = 503;
const KEEP_EVERY_SECONDS = 5;
const NOT_WORTH_RESUMING = 10; // seconds from either end

export const AUTOMATIC = -1;

/** Streams a video into an element. Its times are the video's own, whatever is skipped. */
export class Playback {
  /** @type {Store<import("./reel.js").Span[]>} */
  spans = new Store([]);
  /** @type {Store<Error | undefined>} */
  problem = new Store(undefined);
  /** @type {HTMLVideoElement | null} */
  element = null;
  /** @type {Store<number[]>} The lines of each rendition, from the smallest up. */
  qualities = new Store([]);
  quality = new Store(AUTOMATIC);
  /** @type {Store<import("./reel.js").Span | undefined>} */
  marked = new Store(undefined);
  /** @type {import("hls.js").default | undefined} */
  #hls;
  #started = false;
  #resumes = true;
  #keptTime = 0;
  #lead = 0; // hls.js counts from when the first frame is decoded, and not from when it is shown

  /**
   * @param {string} video
   * @param {number} time By default, where the user left off.
   */
  constructor(video, time = placeIn(video)) {
    this.video = video;
    this.time = new Store(time);
  }

  /**
   * Plays a skim from the present time on. Returns the function that ends it.
   * @param {number} skimLevel
   */
  start(skimLevel) {
    const ending = new AbortController();
    const end = () => {
      if (this.#started) this.keepPlace();
      if (this.#started) this.#resumes = !this.element?.paused || this.element.ended;
      this.#started = false;
      ending.abort();
    };
    /** @param {Error} error */
    const fail = (error) => {
      if (ending.signal.aborted) return;
      end();
      this.problem.set(error);
    };
    this.problem.set(undefined);
    this.#stream(skimLevel, ending.signal, fail).catch(fail);
    return end;
  }

  /**
   * @param {number} skimLevel
   * @param {AbortSignal} signal
   * @param {(error: Error) => void} fail
   */
  async #stream(skimLevel, signal, fail) {
    const [{ masterPlaylist, spans }, { Hls }] = await Promise.all([
      call("Library.GetPlayback", { clip: this.clip(skimLevel) }, signal),
      import("../../vendor/hls.js"),
    ]);
    const element = this.element;
    if (signal.aborted || !element) return;
    this.spans.set(spans);
    if (this.time.value >= (spans.at(-1)?.end ?? 0)) this.time.set(0);
    if (Hls.isSupported()) {
      const hls = new Hls({
        enableWorker: false,
        autoStartLoad: false,
        testBandwidth: false,
        abrEwmaDefaultEstimate: 1e9, // begin with the source's quality, which needs no encoding
        maxFragLookUpTolerance: 0, // or a seek near a segment's end would skip to the next
        backBufferLength: BUFFER_SECONDS,
        manifestLoadPolicy: patient(Hls.DefaultConfig.manifestLoadPolicy, UNAVAILABLE),
        playlistLoadPolicy: patient(Hls.DefaultConfig.playlistLoadPolicy),
        fragLoadPolicy: patient(Hls.DefaultConfig.fragLoadPolicy),
        xhrSetup(request, address) {
          request.open("GET", address);
          for (const header of Object.entries(credentials)) request.setRequestHeader(...header);
        },
      });
      hls.on(Hls.Events.ERROR, (_, { fatal, response, networkDetails }) => {
        if (fatal || REFUSALS.includes(response?.code ?? 0)) fail(streamError(networkDetails));
      });
      hls.on(Hls.Events.INIT_PTS_FOUND, (_, { initPTS, timescale }) => {
        this.#lead = CLOCK_AT_START - initPTS / timescale;
      });
      hls.on(Hls.Events.MANIFEST_PARSED, (_, { levels }) => {
        this.#hls = hls;
        this.qualities.set(levels.map(({ width, height }) => Math.min(width, height)));
        const chosen = this.quality.value;
        hls.startLevel = chosen === AUTOMATIC ? levels.length - 1 : chosen;
        if (chosen !== AUTOMATIC) hls.loadLevel = chosen;
        hls.startLoad(this.#position());
      });
      this.#fitBuffer(hls, element);
      element.addEventListener("ratechange", () => this.#fitBuffer(hls, element), { signal });
      signal.addEventListener("abort", () => hls.destroy());
      hls.loadSource(viewed(masterPlaylist));
      hls.attachMedia(element);
    } else {
      element.addEventListener("error", () => fail(streamError()), { signal });
      element.src = viewed(masterPlaylist);
    }
    element.addEventListener("loadedmetadata", () => this.#begin(element), { signal, once: true });
    element.addEventListener("timeupdate", () => this.#follow(element), { signal });
  }

  /** @param {HTMLVideoElement} element */
  #begin(element) {
    this.#started = true;
    element.currentTime = this.#position();
    if (this.#resumes && element.paused) this.toggle(); // the user may have pressed Play already
  }

  /**
   * @param {import("hls.js").default} hls
   * @param {HTMLVideoElement} element
   */
  #fitBuffer({ config }, element) {
    config.maxBufferLength = BUFFER_SECONDS * Math.max(1, element.playbackRate);
    config.maxMaxBufferLength = config.maxBufferLength;
  }

  /** @param {HTMLVideoElement} element */
  #follow(element) {
    if (!this.#started) return;
    this.time.set(sourceTime(this.spans.value, Math.max(0, element.currentTime - this.#lead)));
    if (Math.abs(this.time.value - this.#keptTime) > KEEP_EVERY_SECONDS) this.keepPlace();
  }

  /** Of the frame on show. `time` follows it only a few times a second. */
  exactTime() {
    if (this.element && !this.element.paused) this.#follow(this.element);
    return this.time.value;
  }

  keepPlace() {
    const spans = this.spans.value;
    const [played, whole] = [playTime(spans, this.time.value), playTime(spans, Infinity)];
    this.#keptTime = this.time.value;
    keepPlace(
      this.video,
      Math.min(played, whole - played) < NOT_WORTH_RESUMING ? 0 : this.#keptTime,
    );
  }

  /** @param {number} quality A place in `qualities`, or `AUTOMATIC`. */
  chooseQuality(quality) {
    this.quality.set(quality);
    if (this.#hls && this.#started) this.#hls.currentLevel = quality;
  }

  #position() {
    return playTime(this.spans.value, this.time.value) + this.#lead + INTO_THE_FRAME;
  }

  /** @param {number} skimLevel Level 1 holds every shot. */
  clip(skimLevel) {
    return { video: this.video, skimLevel: skimLevel > 1 ? skimLevel : 0 };
  }

  /** @param {number} time */
  seek(time) {
    this.time.set(time);
    if (this.#started && this.element) this.element.currentTime = this.#position();
  }

  /** @param {number} seconds Of the stream, so that a step back crosses what is skipped. */
  jump(seconds) {
    const spans = this.spans.value;
    this.seek(sourceTime(spans, Math.max(0, playTime(spans, this.time.value) + seconds)));
  }

  /** A browser may refuse to start without a click. The player then stays paused. */
  toggle() {
    if (this.element?.paused) this.element.play().catch(() => undefined);
    else this.element?.pause();
  }
}

/**
 * hls.js tries again after a server's error, but by itself not when the server is only busy.
 * @param {import("hls.js").LoadPolicy} policy
 * @param {number} [hopeless] A status that is told at once, such as that of a missing file.
 * @returns {import("hls.js").LoadPolicy}
 */
function patient(policy, hopeless = -1) {
  const retries = { maxNumRetry: 6, retryDelayMs: 1000, maxRetryDelayMs: 8000 };
  /** @type {import("hls.js").RetryConfig["shouldRetry"]} */
  const shouldRetry = (_config, count, _timedOut, response, usually) =>
    response?.code === BUSY ? count < retries.maxNumRetry : usually && response?.code !== hopeless;
  return { default: { ...policy.default, errorRetry: { ...retries, shouldRetry } } };
}

/** @param {unknown} [request] The one that failed, if any did. */
function streamError(request) {
  if (!(request instanceof XMLHttpRequest) || request.status === 200) {
    return new ApiError("unknown", "This browser could not play the stream.");
  }
  const { status, response } = request;
  if (!status) return new ApiError("unreachable", UNREACHABLE);
  if (REVOKED.includes(status)) {
    return new ApiError("aborted", "What you may see of this video has changed.");
  }
  const isBytes = response instanceof ArrayBuffer;
  return refusal(status, isBytes ? new TextDecoder().decode(response) : response);
}
