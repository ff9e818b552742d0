// Plays each address of the page's query to its end, and posts what the browser made of it.
import { Hls } from "/hls.js";

const pen = new OffscreenCanvas(100, 1).getContext("2d", { willReadFrequently: true });

function numberOf(video) {
  pen.drawImage(video, 0, 0, 100, 1);
  const { data } = pen.getImageData(0, 0, 100, 1);
  let number = -1;
  for (let bit = 0; bit < 10; bit++) number += (data[40 * bit + 20] > 127) << bit;
  return number;
}

async function play(address) {
  const video = document.body.appendChild(document.createElement("video"));
  const [frames, faults, sound] = [[], [], []];
  let lead = 0; // as in the web page
  let soundStart; // hls.js fills some of the lead with silence
  video.muted = true;
  const until = (listen) =>
    new Promise((resolve, reject) => {
      listen(resolve);
      const state = () => [video.currentTime, video.readyState, video.error?.message, ...faults];
      setTimeout(() => reject(new Error(`it stuck: ${state()}`)), 30_000);
    });
  if (address.endsWith(".m3u8")) {
    const hls = new Hls({ enableWorker: false, startPosition: 0.1 });
    // A busy machine may starve the decoder, which hls.js reports as a stall.
    const starved = ["bufferStalledError", "bufferNudgeOnStall"];
    hls.on(Hls.Events.ERROR, (_, { details }) => {
      // It may also step over the lead, long before the first join.
      const isAtStart = details === "bufferSeekOverHole" && video.currentTime < 0.2;
      if (!starved.includes(details) && !isAtStart) faults.push(`${details} at ${video.currentTime}`);
    });
    hls.on(Hls.Events.BUFFER_APPENDING, (_, { type, data, frag }) => {
      if (type === "audio") sound.push(data.slice());
      soundStart ??= frag.elementaryStreams.audio?.startPTS;
    });
    hls.on(Hls.Events.INIT_PTS_FOUND, (_, { initPTS, timescale }) => {
      lead = 1 - initPTS / timescale;
    });
    hls.loadSource(address);
    hls.attachMedia(video);
    await until((resolve) => video.addEventListener("loadedmetadata", resolve));
  } else {
    sound.push(await (await fetch(address)).blob());
    video.src = URL.createObjectURL(sound[0]);
  }
  const note = (_, { mediaTime }) => {
    frames.push([mediaTime - lead, numberOf(video)]);
    video.requestVideoFrameCallback(note);
  };
  video.requestVideoFrameCallback(note);
  await until((resolve) => {
    video.onended = video.onerror = resolve;
    video.play().catch(resolve);
  });
  const heard = await new OfflineAudioContext(1, 1, 48000).decodeAudioData(
    await new Blob(sound).arrayBuffer(),
  );
  video.remove();
  const samples = heard.getChannelData(0).subarray((lead - (soundStart ?? 0)) * 48000);
  return {
    frames,
    faults: video.error ? [...faults, video.error.message] : faults,
    ranges: video.buffered.length,
    duration: video.duration - lead,
    sound: Array.from(samples, (sample) => Math.round(sample * 1e4) / 1e4),
  };
}

const addresses = new URLSearchParams(location.search).getAll("play");
const results = await Promise.all(
  addresses.map((address) => play(address).catch((error) => ({ faults: [String(error)] }))),
);
await fetch("/report", { method: "POST", body: JSON.stringify(results) });
