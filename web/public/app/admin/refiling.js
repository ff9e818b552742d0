import { html, useState } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useRepeat } from "../loading.js";
import { Button } from "../parts/button.js";

const POLL_MILLISECONDS = 1000;

/** @type {Record<string, string>} */
const LABELS = {
  dry_run: "Working out the effect",
  filing: "Filing every shot",
  indexing: "Indexing the shots",
};

/**
 * How far the change that is under way has come, whoever began it, or else a dry run.
 * @param {{dryRun?: boolean}} props
 */
export function Refiling({ dryRun = false }) {
  const idle = { stage: "", progress: 0 };
  const [{ stage, progress }, setStatus] = useState(idle);
  useRepeat(
    () => call("Curation.GetRefiling", { dryRun }).then(setStatus, () => setStatus(idle)),
    POLL_MILLISECONDS,
  );
  if (!stage) return null;
  const cancel = () => call("Curation.CancelRefiling", {});
  return html`<div class="row">
    <span>${LABELS[stage]}</span>
    <progress key=${stage} aria-label=${LABELS[stage]}
      ...${stage === "indexing" ? {} : { value: progress }} />
    ${stage === "filing" && html`<${Button} action=${cancel}>Stop the change<//>`}
  </div>`;
}
