// A dataset together with what the user wants from it. The choice lives in the address.

import { get } from "../../lib/api.js";
import { startJob } from "../../lib/jobs.js";
import { address } from "../../lib/navigation.js";
import { markUsed } from "./uploads.js";

export const choiceIn = (query) => ({
  target: query.get("target") ?? undefined,
  task: query.get("task") ?? undefined,
  positive: query.get("positive") ?? undefined,
  ignore: query.getAll("ignore"),
});

export const choiceOf = ({ target, task, positive, ignore = [] }) => ({
  target, task: task ?? undefined, positive: positive == null ? undefined : String(positive), ignore,
});

/** `target` is what the server makes of the chosen column, or `refusal` why it cannot be one. */
export async function openStudy(datasetId, choice) {
  const path = `v1/datasets/${datasetId}`;
  const described = choice.target === undefined ? {} : get(`${path}/target`, { name: choice.target, task: choice.task })
    .then((target) => ({ target }), (refusal) => ({ refusal }));
  const [dataset, { target, refusal }] = await Promise.all([get(path), described]);
  return {
    dataset,
    choice,
    target,
    refusal,
    address: (step, changes) => address(`datasets/${dataset.id}/${step}`, { ...choice, ...changes }),
    start(collection, body) {
      markUsed(dataset);
      return startJob(collection, body, choice);
    },
  };
}
