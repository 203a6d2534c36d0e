import { send } from "./api.js";
import { go } from "./navigation.js";

export const resultPath = (job) => job.result.replace("/v1/", "");

/** Queue work and show its progress, or its result if that comes at once. `query` goes along. */
export async function startJob(collection, body, query) {
  const from = location.hash;
  const job = await send("POST", `v1/${collection}`, body, { wait: 0.3 });
  if (location.hash === from) go(job.result ? resultPath(job) : `jobs/${job.id}`, query);
}
