// A video's named chapters: under the picture, above the outline, and their editing.
import { html } from "../../vendor/preact.js";
import { ApiError, call } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { ask } from "../parts/dialog.js";
import { Field, TimeField } from "../parts/form.js";
import { manages } from "../session.js";
import { useLines } from "./lines.js";
import { latestAt } from "./reel.js";

/**
 * @typedef {object} Chaptered
 * @property {import("../loading.js").Loading<Api.Chapter[]>} chapters
 * @property {import("../store.js").Store<number>} time
 * @property {(time: number) => void} show
 */

/**
 * @param {Api.Video} video
 * @param {unknown} words Those that the user may read, if any. Proposals follow them.
 */
export function useChapters({ videoId }, words) {
  return useLoad(
    async (signal) =>
      words ? (await call("Words.GetChapters", { video: videoId }, signal)).chapters : [],
    [words],
  );
}

/** @param {Chaptered & {duration: number}} props */
export function ChapterBar({ chapters: { value: chapters = [] }, time, show, duration }) {
  const current = time.usePart((now) => latestAt(chapters, now));
  if (!chapters.length) return null;
  const share = (/** @type {number} */ seconds) => `${(100 * seconds) / duration}%`;
  return html`<div class="chapter-bar">
    <p class="line" dir="auto">${chapters[current]?.title}</p>
    <div aria-hidden="true">
      ${chapters.map(
        (
          { start, end, title },
          index,
        ) => html`<span title=${title} data-current=${index === current}
        style=${{ left: share(start), width: share(end - start) }} onClick=${() => show(start)} />`,
      )}
    </div>
  </div>`;
}

/** @param {Chaptered & {video: Api.Video}} props */
export function ChapterList({ video, chapters: { value: chapters = [], reload }, time, show }) {
  const { panel, lineButton } = useLines(chapters, time);
  const edits = manages(video);
  if (!chapters.length && !edits) return null;
  /** @param {Api.Chapter} [chapter] */
  const edit = (chapter) => askForChapter(video, chapter, time.value, reload);
  /** @param {Api.Chapter} chapter */
  const tools = (chapter) => html`
    <${Button} look="quiet" icon="Pencil" label="Edit: ${chapter.title}" action=${() => edit(chapter)} />
    <${Button} look="quiet" icon="Trash2" label="Remove: ${chapter.title}"
      action=${() => askToRemove(video, chapter, reload)} />`;
  return html`<section class="chapters" aria-label="Chapters">
    <div class="row">
      <h2>Chapters</h2>
      ${
        edits &&
        html`<${Button} look="quiet" action=${() => askToReset(video, reload)}>Propose anew<//>
        <${Button} look="quiet" icon="Plus" label="Add a chapter" action=${() => edit()} />`
      }
    </div>
    <ol class="scroller transcript" ref=${panel}>
      ${chapters.map(
        (chapter, index) => html`<li>
        ${lineButton(index, chapter.title, () => show(chapter.start))}
        ${edits && tools(chapter)}
      </li>`,
      )}
    </ol>
  </section>`;
}

/**
 * @param {Api.Video} video
 * @param {Api.Chapter | undefined} before
 * @param {number} now
 * @param {() => void} reload
 */
function askForChapter({ videoId }, before, now, reload) {
  ask({
    title: before ? "Edit the chapter" : "Add a chapter",
    verb: "Save",
    content: html`
      <${Field} label="Title" name="title" value=${before?.title} maxlength="120" dir="auto"
        hint="Shown to those who may read all of the chapter. The others, or all if it is empty, get one from the words that they may read." />
      <${TimeField} label="Start" name="start" value=${before?.start ?? now} required />`,
    submit(answers) {
      const after = { title: answers.text("title"), start: answers.seconds("start") };
      return send({ video: videoId, before, after }, reload);
    },
  });
}

/**
 * @param {Api.Video} video
 * @param {Api.Chapter} before
 * @param {() => void} reload
 */
function askToRemove({ videoId }, before, reload) {
  ask({
    title: "Remove this chapter?",
    verb: "Remove",
    look: "danger",
    content: html`<p>“${before.title}” becomes a part of the chapter before it.</p>`,
    submit: () => send({ video: videoId, before }, reload),
  });
}

/**
 * @param {Api.Video} video
 * @param {() => void} reload
 */
function askToReset({ videoId }, reload) {
  ask({
    title: "Propose the chapters anew?",
    verb: "Propose",
    look: "danger",
    content: html`<p>Every edit of the chapters is given up. New ones come from the titles of slides
      and from changes of topic.</p>`,
    submit: () => call("Editor.ResetChapters", { video: videoId }).then(reload),
  });
}

/**
 * @param {import("../api.js").Some<Api.EditChapterRequest>} request
 * @param {() => void} reload
 */
async function send(request, reload) {
  try {
    await call("Editor.EditChapter", request);
    reload();
  } catch (error) {
    if (error instanceof ApiError && error.code === "aborted") reload();
    throw error;
  }
}
