import { get, request, send } from "./api.js";
import { go } from "./navigation.js";

export const resultPath = (job) => job.result.replace("/v1/", "");

/** Queue work and show its progress, or its result if that comes at once. `query` goes along. */
export async function startJob(collection, body, query) {
  const from = location.hash;
  const job = await send("POST", `v1/${collection}`, body, { wait: 0.3 });
  if (location.hash === from) go(job.result ? resultPath(job) : `jobs/${job.id}`, query);
  return job;
}

/** Start a job on a dataset that was uploaded for it alone, and delete that if nothing comes of it. */
export async function startJobOnUpload(collection, body) {
  const discard = () => request("DELETE", `v1/datasets/${body.dataset_id}`);

  async function follow(job) {
    while (!job.ended_at) job = await get(`v1/jobs/${job.id}`, { wait: 30 });
    if (!job.result) await discard();
  }

  try {
    // Nobody waits for this, and a dataset that is left can be deleted by hand.
    follow(await startJob(collection, body)).catch(() => {});
  } catch (refusal) {
    if (refusal.status) await discard();
    throw refusal;
  }
}
