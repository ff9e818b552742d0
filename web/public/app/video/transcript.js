import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { Empty } from "../parts/states.js";
import { may } from "../session.js";
import { capitalised } from "../wording.js";
import { useLines, useTrack } from "./lines.js";
import { gapsBetween } from "./reel.js";
import { withGaps } from "./withheld.js";

/**
 * @param {object} props
 * @param {Api.WordTrack[]} props.tracks
 * @param {Api.Outline} props.outline
 * @param {import("../store.js").Store<number>} props.time
 * @param {(time: number) => void} props.show
 * @param {false | ((span: {start: number, end: number}) => void)} props.mute
 */
export function Transcript({ tracks, outline, time, show, mute }) {
  const { track, menu } = useTrack(tracks);
  const { panel, lineButton } = useLines(track?.lines ?? [], time);
  if (!track) {
    return html`<${Empty} icon="Captions" title="No words">
      <p>Subtitles, speech and the text of slides appear here once they are mined.</p>
    <//>`;
  }
  const readable = outline.shots.filter((shot) => may("preview", shot));
  const gaps = gapsBetween(readable, outline.duration);
  return html`
    ${tracks.length > 1 && menu}
    ${track.problem && html`<p class="complaint">${capitalised(track.problem)}</p>`}
    <ol class="scroller transcript" ref=${panel}>
      ${withGaps(
        track.lines,
        gaps,
        track.lines.map(
          (line, index) => html`<li>
        ${lineButton(index, line.text, () => show(line.start))}
        ${
          mute &&
          track.kind !== "slide" &&
          html`<${Button} look="quiet" icon="VolumeX" label="Mute: ${line.text}"
          action=${() => mute({ start: line.start, end: line.end })} />`
        }
      </li>`,
        ),
      )}
    </ol>`;
}
