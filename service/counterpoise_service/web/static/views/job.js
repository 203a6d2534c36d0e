import { get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { resultPath } from "../lib/jobs.js";
import { button } from "../ui/actions.js";
import { card, heading, muted, problem, row } from "../ui/blocks.js";
import { leaderboard } from "../ui/leaderboard.js";

const TITLES = {
  model: "Training",
  retraining: "Retraining",
  profile: "Profiling",
  resampling: "Resampling",
  outliers: "Looking for outliers",
  labelling: "Choosing rows to label",
  comparison: "Comparing",
  batch: "Scoring",
  evaluation: "Testing",
};
const [WAIT_SECONDS, RETRY_MS, LEADERS] = [0.4, 2000, 12];

/** Follows a job, and gives its place in the history to the result. */
export async function jobView({ id, query, signal }) {
  const path = `v1/jobs/${id}`;
  const first = await get(path);
  const cancel = button("Cancel", () => send("POST", `${path}/cancel`), { class: "danger" });
  const progress = h("progress", { "aria-label": "Progress" });
  const [message, elapsed] = [h("p", { role: "status" }), h("p", { class: "muted" })];
  const status = h("section", { class: "card" }, row(message, elapsed), progress);
  const lead = h("span", {}, "The work goes on if you leave this page.");
  const board = h("div", { class: "outcome" });

  function end(...why) {
    cancel.hidden = lead.hidden = true;
    fill(status, why, row(button("Go back", () => history.back())));
  }

  /** Whether there is more to come. */
  function show(job) {
    const entries = job.detail?.leaderboard?.slice(0, LEADERS);
    if (entries?.length) {
      fill(board, card("Leaderboard", "The best pipelines so far.", leaderboard(entries, job.detail.metric)));
    }
    if (job.result) location.replace(`#/${resultPath(job)}${query.size ? `?${query}` : ""}`);
    else if (job.error) end(problem({ message: job.error.detail }));
    else if (job.status === "cancelled") end(muted("Cancelled. Nothing was stored."));
    else {
      const text = job.message || (job.status === "queued" ? "Waiting for a worker" : "Starting");
      if (message.textContent !== text) fill(message, text);
      fill(elapsed, job.started_at && `${count(Math.max(0, Date.now() - Date.parse(job.started_at)) / 1000)} s`);
      if (job.progress) progress.value = job.progress;
      return true;
    }
    return false;
  }

  async function follow(job) {
    while (!signal.aborted && show(job)) {
      try {
        job = await get(path, { wait: WAIT_SECONDS });
      } catch (error) {
        if ([401, 403, 404].includes(error.status)) return end(problem(error));
        // A job outlives a restart of the server.
        fill(message, `${error.message} Trying again…`);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  follow(first);
  return [heading(TITLES[first.kind], lead, cancel), status, board];
}
