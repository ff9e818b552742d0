// What speech recognition is told beforehand: glossaries, and the language of a video.
import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { ask } from "../parts/dialog.js";
import { Field, Select } from "../parts/form.js";
import { tell } from "../parts/notices.js";
import { counted } from "../wording.js";

const REACH = Object.entries({ "": "Videos that arrive later", all: "The present videos too" });

/** @param {string} collection Empty for the library. */
export async function askForGlossary(collection) {
  const { terms } = await call("Speech.GetGlossary", { collection });
  ask({
    title: `Glossary of ${collection || "the library"}`,
    verb: "Save",
    content: html`<${Field} label="Terms" name="terms" tag="textarea" rows="12" dir="auto"
        value=${terms.join("\n")} hint="Names and terms that speech recognition should expect, one a line." />
      <${Select} label="Use it for" name="reach" options=${REACH} />`,
    async submit(answers) {
      const now = await call("Speech.GetGlossary", { collection });
      const saved = await call("Speech.SetGlossary", {
        collection,
        terms: merged(terms, answers.text("terms").split("\n"), now.terms),
        basedOn: now.version,
        mineAgain: !!answers.given("reach"),
      });
      tell(`Saved ${counted(saved.terms.length, "term")}.`);
    },
  });
}

/** @param {Api.Video} video */
export async function askForLanguage({ videoId: video }) {
  const { language } = await call("Speech.GetLanguage", { video });
  ask({
    title: "Language of the speech",
    verb: "Save",
    content: html`<${Field} label="Language code" name="language" value=${language} placeholder="Detected"
      hint="Such as en, fr or hi. After a change the speech is recognised again." />`,
    submit: (answers) => call("Speech.SetLanguage", { video, language: answers.text("language") }),
  });
}

/**
 * What was typed, with what others have added and dropped since the dialog opened.
 * @param {string[]} read
 * @param {string[]} typed
 * @param {string[]} current
 */
function merged(read, typed, current) {
  const [before, now] = [new Set(read), new Set(current)];
  const kept = typed.filter((term) => now.has(term) || !before.has(term));
  return [...kept, ...current.filter((term) => !before.has(term))];
}
