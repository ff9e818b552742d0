import { html, useId, useLayoutEffect, useState } from "../../vendor/preact.js";
import { relink, route, step } from "../route.js";
import { capitalised, exactClock } from "../wording.js";
import { Button } from "./button.js";
import { tell } from "./notices.js";

const TYPING_MILLISECONDS = 250;
const TIME_PATTERN = " *[0-9]+(:[0-5]?[0-9]){0,2}([.,][0-9]+)? *";

/** What a form holds. */
export class Answers {
  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.form = form;
    this.data = new FormData(form);
  }

  /** @param {string} name */
  text(name) {
    return String(this.data.get(name) ?? "");
  }

  /** @param {string} name */
  given(name) {
    return this.text(name).trim() || undefined;
  }

  /** @param {string} name Those that are not blank, trimmed. */
  lines(name) {
    return [...(this.text(name).match(/\S(.*\S)?/g) ?? [])];
  }

  /** @param {string} name */
  file(name) {
    return /** @type {File} */ (this.data.get(name));
  }

  /** @param {string} name */
  all(name) {
    return this.data.getAll(name).map(String);
  }

  /**
   * Of a `TimeField`. One that is not touched gives its value unrounded, so that a shot's edge
   * stays between the same two frames.
   * @param {string} name
   */
  seconds(name) {
    const text = this.given(name);
    if (!text) return undefined;
    const input = /** @type {HTMLInputElement} */ (this.form.elements.namedItem(name));
    if (text === input.defaultValue) return Number(input.dataset.seconds);
    const parts = text.replace(",", ".").split(":");
    return parts.reduce((seconds, part) => 60 * seconds + Number(part), 0);
  }

  /**
   * A date and time, which the form has in UTC.
   * @param {string} name
   */
  timestamp(name) {
    return this.given(name) && new Date(`${this.text(name)}Z`).toISOString();
  }
}

/**
 * Shows the cause of a failure, and keeps what was typed.
 * @param {object} props
 * @param {(answers: Answers) => unknown} props.submit
 * @param {string} props.verb
 * @param {"primary" | "danger" | ""} [props.look]
 * @param {unknown} [props.others] Further buttons.
 * @param {unknown} props.children
 */
export function Form({ submit, verb, look = "primary", others, children }) {
  const [{ busy, failure }, setState] = useState({ busy: false, failure: "" });
  /** @param {SubmitEvent} event */
  async function onSubmit(event) {
    event.preventDefault();
    if (busy) return;
    setState({ busy: true, failure: "" });
    const form = /** @type {HTMLFormElement} */ (event.target);
    try {
      await submit(new Answers(form));
      setState({ busy: false, failure: "" });
    } catch (error) {
      if (!form.isConnected) tell(/** @type {Error} */ (error)); // its dialog was closed meanwhile
      setState({ busy: false, failure: /** @type {Error} */ (error).message });
    }
  }
  return html`<form class="form" onSubmit=${onSubmit}>
    ${children}
    ${failure && html`<p class="complaint" role="alert">${capitalised(failure)}</p>`}
    <div class="row end">
      ${others}<${Button} type="submit" look=${look} aria-busy=${busy}>${verb}<//>
    </div>
  </form>`;
}

/** @param {{label: string, hint?: string, value?: string, tag?: "input" | "textarea"}} props */
export function Field({ label, hint, value, tag = "input", ...rest }) {
  const id = useId();
  return html`<div class="field">
    <label for=${id}>${label}</label>
    <${tag} id=${id} defaultValue=${value ?? ""} autocomplete="off"
      aria-describedby=${hint && `${id}-hint`} ...${rest} />
    ${hint && html`<small id="${id}-hint">${hint}</small>`}
  </div>`;
}

/**
 * A time in a video, or a length. `Answers.seconds` reads it.
 * @param {{label: string, name: string, value?: number}} props
 */
export function TimeField({ value, ...field }) {
  return html`<${Field} value=${value === undefined ? "" : exactClock(value)} data-seconds=${value}
    placeholder="m:ss" pattern=${TIME_PATTERN} title="Such as 90, 1:30, 1:30.5 or 1:02:30" ...${field} />`;
}

/**
 * @param {object} props
 * @param {string} props.label
 * @param {[string, string][]} props.options Each value with its name.
 * @param {string} [props.value] The first choice.
 * @param {(value: string) => void} [props.choose]
 */
export function Select({ label, options, value, choose, ...rest }) {
  const id = useId();
  const [picked, setPicked] = useState(value ?? options[0]?.[0]);
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const onChange = (event) => (choose ?? setPicked)(event.currentTarget.value);
  return html`<div class="field">
    <label for=${id}>${label}</label>
    <select id=${id} value=${choose ? value : picked} onChange=${onChange} ...${rest}>
      ${options.map(([key, name]) => html`<option key=${key} value=${key}>${name}</option>`)}
    </select>
  </div>`;
}

/**
 * A box whose text is one parameter of the page, a moment after each key.
 * @param {{label: string, name: string}} props
 */
export function Finder({ label, name }) {
  const linked = route.use().params.get(name) ?? "";
  const [typed, setTyped] = useState(linked);
  useLayoutEffect(() => {
    if (linked !== typed.trim()) setTyped(linked);
  }, [linked]);
  useLayoutEffect(() => {
    if (linked === typed.trim()) return;
    const timer = setTimeout(() => step(relink({ [name]: typed.trim() })), TYPING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [typed]);
  return html`<div class="field">
    <input aria-label=${label} placeholder=${label} value=${typed}
      onInput=${(/** @type {{target: HTMLInputElement}} */ { target }) => setTyped(target.value)} />
  </div>`;
}

/**
 * What is chosen is always offered, or saving would drop it unseen.
 * @param {{label: string, name: string, options: string[], chosen?: string[]}} props
 */
export function Checks({ label, name, options, chosen = [] }) {
  const offered = [...new Set([...options, ...chosen])];
  if (!offered.length) return null;
  return html`<fieldset class="checks">
    <legend>${label}</legend>
    ${offered.map(
      (option) => html`<label key=${option}>
      <input type="checkbox" name=${name} value=${option} defaultChecked=${chosen.includes(option)} />
      ${option}
    </label>`,
    )}
  </fieldset>`;
}
