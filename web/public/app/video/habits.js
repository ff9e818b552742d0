// What the browser remembers of a user's viewing: their player's settings, and where they left off.
import { useState } from "../../vendor/preact.js";
import { recall, remember } from "../memory.js";
import { viewedAs } from "../session.js";

const MOST_PLACES = 200;

/** @typedef {{volume: number, speed: number, captions: boolean, language: string, places: [string, number][]}} Habits */

/** @returns {Habits} */
export function habits() {
  const usual = { volume: 1, speed: 1, captions: false, language: "", places: [] };
  return { ...usual, ...recall("player") };
}

/** @param {Partial<Habits>} changes */
function keepHabits(changes) {
  if (!viewedAs()) remember("player", { ...habits(), ...changes });
}

/** @returns {[Habits, (changes: Partial<Habits>) => void]} A state whose changes are kept. */
export function useHabits() {
  const [present, setPresent] = useState(habits);
  /** @param {Partial<Habits>} changes */
  function adjust(changes) {
    setPresent((before) => ({ ...before, ...changes }));
    keepHabits(changes);
  }
  return [present, adjust];
}

/** @param {string} video */
export function placeIn(video) {
  return new Map(habits().places).get(video) ?? 0;
}

/**
 * @param {string} video
 * @param {number} time 0 forgets the video.
 */
export function keepPlace(video, time) {
  const places = habits().places.filter(([other]) => other !== video);
  if (time) places.push([video, time]);
  keepHabits({ places: places.slice(-MOST_PLACES) });
}
