import { html, useEffect, useState } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { useHabits } from "./habits.js";
import { trackOptions } from "./tracks.js";

/**
 * A player's captions: the element that goes into its video, and their controls.
 * @param {Api.WordTrack[] | undefined} tracks They are read again after each edit.
 * @param {{video: string, skimLevel: number}} clip
 */
export function useCaptions(tracks, clip) {
  const [{ captions: isOn, language }, adjust] = useHabits();
  const [picked, pick] = useState("");
  const spoken = tracks?.filter(({ kind, lines }) => kind !== "slide" && lines.length) ?? [];
  const wanted = spoken.some(({ key }) => key === picked)
    ? { track: picked }
    : { language: spoken.some((track) => track.language === language) ? language : "" };
  const { value } = useLoad(
    async (signal) =>
      isOn && spoken.length ? call("Words.GetCaptions", { clip, ...wanted }, signal) : undefined,
    [isOn, picked, tracks, clip.skimLevel],
  );

  /** @param {{currentTarget: HTMLSelectElement}} event */
  function onChange({ currentTarget }) {
    pick(currentTarget.value);
    adjust({ language: spoken[currentTarget.selectedIndex].language });
  }
  const menu = html`<select class="languages" aria-label="Language of the captions"
    value=${wanted.track ?? value?.track} onChange=${onChange}>
    ${trackOptions(spoken).map(([key, name]) => html`<option key=${key} value=${key}>${name}</option>`)}
  </select>`;
  const controls = html`<${Button} look="quiet" icon="Captions" label="Captions" aria-pressed=${isOn}
      action=${() => adjust({ captions: !isOn })} />
    ${isOn && spoken.length > 1 && menu}`;
  return {
    element: isOn && value?.track && html`<${CaptionTrack} captions=${value} />`,
    controls: spoken.length > 0 && controls,
  };
}

/** @param {{captions: Api.GetCaptionsResponse}} props */
function CaptionTrack({ captions: { webvtt, language } }) {
  const [src, setSrc] = useState("");
  useEffect(() => {
    const address = URL.createObjectURL(new Blob([webvtt], { type: "text/vtt" }));
    setSrc(address);
    return () => URL.revokeObjectURL(address);
  }, [webvtt]);
  /** @param {HTMLTrackElement | null} element */
  function show(element) {
    if (element) element.track.mode = "showing";
  }
  return (
    src && html`<track key=${src} ref=${show} kind="captions" src=${src} srclang=${language} />`
  );
}
