import { html } from "../../vendor/preact.js";
import { call } from "../api.js";
import { usePages, useRepeat } from "../loading.js";
import { Button, Choices, More } from "../parts/button.js";
import { Empty, Heading, loaded } from "../parts/states.js";
import { table } from "../parts/table.js";
import { link, route } from "../route.js";
import { capitalised, clock, dateAndTime, percent } from "../wording.js";
import { Uploads, uploads } from "./uploads.js";

/** @type {Record<string, string>} */
const LOOKS = { queued: "", running: "busy", done: "good", failed: "bad", cancelled: "" };

export function Jobs() {
  const state = route.use().params.get("state") ?? "";
  const jobs = usePages(
    (pageToken, signal) => call("Jobs.ListJobs", { state, pageToken }, signal),
    [state, uploads.usePart((list) => list.length)],
  );
  const counts = jobs.value?.[0].counts ?? {};
  const readsOlderPages = (jobs.value?.length ?? 0) > 1;
  const interval = counts.queued || counts.running ? 1000 : 5000;
  useRepeat(jobs.reload, jobs.busy || readsOlderPages ? 0 : interval);
  const rows = jobs.value?.flatMap((page) => page.jobs) ?? [];
  const states = Object.keys(LOOKS).map((one) => [
    one,
    html`${capitalised(one)} <b>${(counts[one] ?? 0).toLocaleString()}</b>`,
  ]);
  return html`
    <${Heading} title="Uploads and jobs">
      ${
        counts.failed > 1 &&
        html`<${Button} action=${() => call("Jobs.RetryJob", { all: true }).then(jobs.reload)}>
          Retry all that failed
        <//>`
      }
    <//>
    <${Uploads} />
    <${Choices} label="Job states" name="state" options=${[["", "All"], ...states]} />
    ${loaded(jobs, () =>
      rows.length
        ? html`${jobTable(rows, jobs.reload)}<${More} more=${jobs.more} />`
        : html`<${Empty} icon="Check" title="No ${state} jobs">
          <p>Uploads, watched files and their later stages are listed here.</p>
        <//>`,
    )}`;
}

/**
 * @param {Api.Job[]} jobs
 * @param {() => void} reload
 */
function jobTable(jobs, reload) {
  return table(
    "Jobs",
    jobs,
    {
      Video: ({ name, state, videoId }) =>
        state === "done" && videoId
          ? html`<a dir="auto" href=${link(`videos/${videoId}`)}>${name}</a>`
          : name || "The whole library",
      Stage: ({ stage }) => capitalised(stage),
      State: ({ state }) => html`<span class="badge ${LOOKS[state]}">${capitalised(state)}</span>`,
      Outcome: ({ state, progress, secondsLeft, detail }) =>
        state === "running"
          ? html`<progress aria-label="Mined" value=${progress} />
            <small> ${percent(progress)}${secondsLeft ? `, about ${clock(secondsLeft)} left` : ""}</small>`
          : detail,
      Queued: ({ queued }) => html`<time>${dateAndTime(queued)}</time>`,
      Actions({ jobId, state }) {
        /** @type {(name: string, action: "Jobs.RetryJob" | "Jobs.CancelJob") => unknown} */
        const button = (name, action) =>
          html`<${Button} look="quiet" action=${() => call(action, { jobId }).then(reload)}>${name}<//>`;
        return [
          ["failed", "cancelled"].includes(state) && button("Retry", "Jobs.RetryJob"),
          ["queued", "running"].includes(state) && button("Cancel", "Jobs.CancelJob"),
          state === "failed" && button("Dismiss", "Jobs.CancelJob"),
        ];
      },
    },
    (job) => job.jobId,
  );
}
