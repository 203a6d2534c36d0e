// A dataset together with what the user wants from it. The choice is stored with the dataset,
// and an address may name another target or untick more columns.

import { get, nullOn } from "../../lib/api.js";
import { startJob } from "../../lib/jobs.js";
import { address, currentPlace } from "../../lib/navigation.js";
import { change, changesSaved, markUsed } from "./uploads.js";

export const choiceIn = (query) => ({
  target: query.get("target") ?? undefined,
  task: query.get("task") ?? undefined,
  positive: query.get("positive") ?? undefined,
  ignore: query.getAll("ignore"),
});

export const choiceOf = ({ target, task, positive, ignore = [] }) => ({
  target: target ?? undefined,
  task: task ?? undefined,
  positive: positive == null ? undefined : String(positive),
  ignore,
});

/** `target` is what the server makes of the chosen column, or `refusal` why it cannot be one. */
export async function openStudy(datasetId, asked) {
  await changesSaved();
  const path = `v1/datasets/${datasetId}`;
  const dataset = await get(path);
  const stored = choiceOf(dataset.choice ?? {});
  // A column stays unticked while it is the target, so that passing it in the list loses nothing.
  const unticked = new Set([...stored.ignore, ...asked.ignore]);
  const choice = { ...(asked.target === undefined ? stored : asked) };
  choice.ignore = [...unticked].filter((name) => name !== choice.target);
  const { target, refusal } = choice.target === undefined ? {} :
    await get(`${path}/target`, { name: choice.target, task: choice.task })
      .then((target) => ({ target }), (refusal) => ({ refusal }));
  const whole = (changes) => ({ ...choice, ...changes, ignore: [...unticked] });
  // A key that may only read still has the choice in its address.
  const save = (changes) => change(dataset, { choice: whole(changes) }).catch(nullOn(403));
  return {
    dataset,
    choice,
    target,
    refusal,
    whole,
    save,
    address: (step, changes) => address(`datasets/${dataset.id}/${step}`, whole(changes)),
    tick(name, isUsed) {
      if (isUsed) unticked.delete(name);
      else unticked.add(name);
      choice.ignore = [...unticked].filter((other) => other !== choice.target);
      return save();
    },
    start(collection, body) {
      markUsed(dataset);
      // Back from the job or its result then finds the form as it was filled in.
      const { collection: here, tab } = currentPlace();
      const given = JSON.stringify({ ...body, dataset_id: undefined, ignore: undefined });
      if (here === "datasets" && tab && tab !== "columns") {
        history.replaceState(null, "", address(`datasets/${dataset.id}/${tab}`, whole({ given })));
      }
      return startJob(collection, body, choice);
    },
  };
}
