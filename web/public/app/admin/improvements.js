import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { Button } from "../parts/button.js";
import { ask, openDialog } from "../parts/dialog.js";
import { tell } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { capitalised, counted } from "../wording.js";
import { DryRunForm } from "./dry_run.js";
import { Refiling } from "./refiling.js";

/**
 * What a library of an earlier release can gain, if anything.
 * @param {{changed: () => void}} props
 */
export function Improvements({ changed }) {
  const loading = useLoad((signal) => call("Improvements.ListImprovements", {}, signal), []);
  const offered = loading.value?.improvements ?? [];
  function saved() {
    loading.reload();
    changed();
  }
  if (!offered.length) return null;
  return table(
    "Improvements on offer",
    offered,
    {
      Improvement: ({ gain }) => gain,
      Cost: ({ cost }) => capitalised(cost),
      Actions: (one) =>
        one.name === "calibration"
          ? html`<${Button} action=${() => adopt(one, saved)}>Adopt<//>`
          : html`<${Button} action=${() => remine(one)}>Mine again<//>`,
    },
    (one) => one.name,
  );
}

/**
 * @param {Api.Improvement} improvement
 * @param {() => void} saved
 */
function adopt({ gain, cost }, saved) {
  /** @type {(answers: unknown, dryRun: boolean) => Promise<Api.ApplyHierarchyResponse>} */
  const change = (_, dryRun) => call("Improvements.AdoptCalibration", { dryRun });
  openDialog(
    "Adopt the newest calibration",
    html`<${DryRunForm} change=${change} saved=${saved}>
      <p>${gain}. Your pins and your own descriptions stay. It takes ${cost}, and there is no way
        back but a backup.</p>
      <${Refiling} dryRun /><${Refiling} />
    <//>`,
  );
}

/** @param {Api.Improvement} improvement */
function remine({ gain, cost }) {
  ask({
    title: "Mine the older videos again",
    verb: "Queue the jobs",
    content: html`<p>${gain}. It takes ${cost}. Each video is served as it is until its job is
      done, which may open or close some of it.</p>`,
    async submit() {
      const { jobIds } = await call("Improvements.RemineOutdated", {});
      tell(`Queued ${counted(jobIds.length, "job")}. Follow them under Uploads and jobs.`);
    },
  });
}
