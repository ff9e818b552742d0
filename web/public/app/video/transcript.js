import { html } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";
import { Select } from "../parts/form.js";
import { Empty } from "../parts/states.js";
import { relink, route, step } from "../route.js";
import { may } from "../session.js";
import { capitalised, clock } from "../wording.js";
import { useFollowing } from "./following.js";
import { gapsBetween, latestAt } from "./reel.js";
import { trackOptions } from "./tracks.js";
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
  const chosen = route.use().params.get("track");
  const track = tracks.find(({ key }) => key === chosen) ?? tracks.at(0);
  const current = time.usePart((now) => latestAt(track?.lines ?? [], now));
  const panel = useFollowing(current);
  if (!track) {
    return html`<${Empty} icon="Captions" title="No words">
      <p>Subtitles, speech and the text of slides appear here once they are mined.</p>
    <//>`;
  }
  const readable = outline.shots.filter((shot) => may("preview", shot));
  const gaps = gapsBetween(readable, outline.duration);
  return html`
    ${
      tracks.length > 1 &&
      html`<${Select} label="Source" options=${trackOptions(tracks)} value=${track.key}
      choose=${(/** @type {string} */ key) => step(relink({ track: key }))} />`
    }
    ${track.problem && html`<p class="complaint">${capitalised(track.problem)}</p>`}
    <ol class="scroller transcript" ref=${panel}>
      ${withGaps(
        track.lines,
        gaps,
        track.lines.map(
          (line, index) => html`<li>
        <button aria-current=${index === current} onClick=${() => show(line.start)}>
          <small>${clock(line.start)}</small>${" "}<span dir="auto">${line.text}</span>
        </button>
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
