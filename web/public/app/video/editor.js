// Correcting the lines of a track, beside the player.
import { html, useLayoutEffect, useRef, useState } from "../../vendor/preact.js";
import { ApiError, call } from "../api.js";
import { Button } from "../parts/button.js";
import { Field, Form, TimeField } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { Empty } from "../parts/states.js";
import { capitalised, exactClock } from "../wording.js";
import { askToRemoveTrack, askToReplace, askToRestore } from "./editor_dialogs.js";
import { useLines, useTrack } from "./lines.js";

const NEW_LINE_SECONDS = 2;

/** @typedef {{track: string, line: Api.WordLine, isNew?: boolean}} Opened */

/**
 * @typedef {object} Edited
 * @property {Api.Video} video
 * @property {import("../store.js").Store<number>} time
 * @property {() => void} reload Reads the words again, while the video plays on.
 */

/** @param {Edited & Api.GetTranscriptResponse & {show: (time: number) => void}} props */
export function Editor({ video, tracks, restorable, time, show, reload }) {
  const { track, menu } = useTrack(tracks);
  const { panel, lineButton } = useLines(track?.lines ?? [], time);
  const [opened, setOpened] = useState(/** @type {Opened | undefined} */ (undefined));
  const root = useRef(/** @type {HTMLElement | null} */ (null));

  /** @param {Opened} next */
  function open(next) {
    const fields = root.current?.querySelectorAll("form :is(input, textarea)") ?? [];
    const typed = /** @type {HTMLInputElement[]} */ ([...fields]);
    if (typed.every((field) => field.value === field.defaultValue)) setOpened(next);
    else tell(new Error("Save or cancel the line that you are editing first."));
  }
  /** @param {Api.WordTrack} track */
  function tools({ key, language, lines }) {
    const blank = () => ({ start: time.value, end: time.value + NEW_LINE_SECONDS, text: "" });
    return html`
      <${Button} icon="Plus" disabled=${!lines.length}
        action=${() => open({ track: key, line: blank(), isNew: true })}>Add a line<//>
      <${Button} action=${() => askToReplace(video, reload)}>Replace a term<//>
      <${Button} icon="Trash2" label="Remove the track"
        action=${() => askToRemoveTrack(video, { key, language }, reload)} />`;
  }
  /** @param {Api.WordTrack} track */
  function list({ key, lines }) {
    /** @param {Api.WordLine} line */
    function choose(line) {
      show(line.start);
      open({ track: key, line });
    }
    return html`<ol class="scroller transcript" ref=${panel} aria-label="Lines">
      ${lines.map((line, index) => html`<li>${lineButton(index, line.text, () => choose(line))}</li>`)}
    </ol>`;
  }

  return html`<div class="editor" ref=${root}>
    <div class="row">
      ${track && menu}
      ${track && tools(track)}
      ${
        restorable.length > 0 &&
        html`<${Button} action=${() => askToRestore(video, restorable, reload)}>Restore<//>`
      }
    </div>
    ${track?.problem && html`<p class="complaint">${capitalised(track.problem)}</p>`}
    ${track ? list(track) : html`<${Empty} icon="Captions" title="No words" />`}
    ${
      opened
        ? html`<${LineForm} key=${JSON.stringify(opened)} ...${opened} video=${video} time=${time}
        reload=${reload} close=${() => setOpened((now) => (now === opened ? undefined : now))} />`
        : track && html`<small>Choose a line to correct its words or its times.</small>`
    }
  </div>`;
}

/** @param {Edited & Opened & {close: () => void}} props */
function LineForm({ video, track, line, isNew, time, reload, close }) {
  const before = useRef(isNew ? undefined : line);
  const root = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    root.current?.querySelector("textarea")?.focus();
    root.current?.scrollIntoView({ block: "nearest" }); // with its buttons
  }, []);

  /** @param {import("../api.js").Some<Api.WordLine>} [after] */
  async function save(after) {
    const edits = [{ before: before.current, after }];
    try {
      await call("Editor.EditLines", { video: video.videoId, track, edits });
    } catch (error) {
      throw error instanceof ApiError && error.code === "aborted" ? await conflict() : error;
    }
    tell(after ? "Saved the line." : "Removed the line.");
    close();
    reload();
  }
  /** What was typed stays, and the other person's words are shown before they can be replaced. */
  async function conflict() {
    const { start, end } = before.current ?? line;
    const { tracks } = await call("Words.GetTranscript", { video: video.videoId, start, end });
    const lines = tracks.find(({ key }) => key === track)?.lines ?? [];
    const same = lines.filter((one) => one.start === start || one.end === end);
    reload();
    before.current = same.length === 1 ? same[0] : undefined;
    if (!before.current) {
      return new Error(
        "Someone has moved or removed this line. Save again to add yours as a new one.",
      );
    }
    const theirs = before.current;
    return new Error(
      `Someone has changed this line to “${theirs.text}” (${exactClock(theirs.start)}–${exactClock(theirs.end)}). Save again to replace theirs.`,
    );
  }
  /** @param {import("../parts/form.js").Answers} answers */
  const submit = (answers) =>
    save({
      start: answers.seconds("start"),
      end: answers.seconds("end"),
      text: answers.text("text"),
    });
  /** @param {KeyboardEvent & {currentTarget: HTMLTextAreaElement}} event */
  function onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) event.currentTarget.form?.requestSubmit();
  }
  /** @param {"start" | "end"} name */
  function timeField(name) {
    function take() {
      const input = /** @type {HTMLInputElement} */ (root.current?.querySelector(`[name=${name}]`));
      input.value = exactClock(time.value);
    }
    return html`<${TimeField} label=${capitalised(name)} name=${name} value=${line[name]} required />
      <${Button} look="quiet" icon="Pin" label="${capitalised(name)} where the player is" action=${take} />`;
  }
  const others = html`
    ${!isNew && html`<${Button} icon="Trash2" label="Remove the line" action=${() => save()} />`}
    <${Button} action=${close}>Cancel<//>`;
  return html`<section ref=${root} aria-label=${isNew ? "New line" : "Line"}>
    <${Form} verb="Save" submit=${submit} others=${others}>
      <${Field} tag="textarea" label="Words" name="text" value=${line.text} rows="2" dir="auto"
        maxlength="400" required onKeyDown=${onKeyDown} />
      <div class="times">${timeField("start")}${timeField("end")}</div>
    <//>
  </section>`;
}
