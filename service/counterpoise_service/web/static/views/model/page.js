import { get, nullOn } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { address } from "../../lib/navigation.js";
import { deleteButton, downloadButton } from "../../ui/actions.js";
import { badge, heading, link, problem, tabs } from "../../ui/blocks.js";
import { choiceOf } from "../dataset/study.js";
import { decisionTab } from "./decision.js";
import { evaluationCards, headline, summary } from "./evaluation.js";
import { explanationTab } from "./explanation.js";
import { reference } from "./list.js";
import { monitoringTab } from "./monitoring.js";
import { testTab } from "./test.js";
import { useTab } from "./use.js";
import { versionsTab } from "./versions.js";

const TABS = new Map([
  ["decision", { label: "Decision", view: decisionTab }],
  ["evaluation", { label: "Evaluation", view: (model) => evaluationCards(model, 10) }],
  ["test", { label: "Test", view: testTab }],
  ["explanation", { label: "Explanation", view: explanationTab }],
  ["use", { label: "Use it", view: useTab }],
  ["monitoring", { label: "Monitoring", view: monitoringTab }],
  ["versions", { label: "Versions", view: versionsTab }],
]);
const DAMAGED = 409;

export async function modelView({ id, tab }) {
  const model = await get(`v1/models/${id}`);
  const current = TABS.has(tab) ? tab : "decision";
  const [path, name] = [`models/${model.id}`, reference(model)];
  // A damaged model keeps its page, from which it can be rolled back and deleted.
  model.lineage = await get(`v1/${path}/lineage`).catch(nullOn(DAMAGED)) ?? {};
  const origin = originOf(model);
  const links = [
    origin && link(origin.path, "its dataset", origin.choice),
    model.warnings.length > 0 && link(`${path}/evaluation`, plural(model.warnings.length, "warning")),
  ];
  return [
    heading([name, model.aliases.map(badge)],
      [summary(model), links.map((each) => each && [" · ", each])],
      downloadButton("Download report", `v1/${path}/document`, `${model.name}-${model.version}.html`),
      downloadButton("Export", `v1/${path}/export`, `${model.name}-${model.version}.model`),
      deleteButton(`v1/${path}`, `Delete the model ${name}?`)),
    headline(model),
    tabs([...TABS].map(([key, { label }]) => [key, label, address(`${path}/${key}`)]), current),
    await Promise.resolve(TABS.get(current).view(model, origin)).catch(problem),
  ];
}

/** The dataset as it was trained on, so that a column that was left out stays out. */
function originOf({ dataset_id, target, lineage: { settings } }) {
  return dataset_id && { path: `datasets/${dataset_id}`, choice: choiceOf(settings ?? { target }), settings };
}
