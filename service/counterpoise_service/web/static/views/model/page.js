import { get } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { plural } from "../../lib/format.js";
import { address } from "../../lib/navigation.js";
import { button, deleteButton, downloadButton } from "../../ui/actions.js";
import { badge, heading, tabs } from "../../ui/blocks.js";
import { decisionTab } from "./decision.js";
import { evaluationTab, headline, summary } from "./evaluation.js";
import { explanationTab } from "./explanation.js";
import { reference } from "./list.js";
import { downloadReport } from "./report.js";
import { useTab } from "./use.js";

const TABS = new Map([
  ["decision", { label: "Decision", view: decisionTab }],
  ["evaluation", { label: "Evaluation", view: evaluationTab }],
  ["explanation", { label: "Explanation", view: explanationTab }],
  ["use", { label: "Use it", view: useTab }],
]);

export async function modelView({ id, tab }) {
  const model = await get(`v1/models/${id}`);
  const current = TABS.has(tab) ? tab : "decision";
  const [path, name] = [`models/${model.id}`, reference(model)];
  const dataset = model.dataset_id &&
    h("a", { href: address(`datasets/${model.dataset_id}`, { target: model.target }) }, "its dataset");
  const cautions = model.warnings.length > 0 &&
    h("a", { href: address(`${path}/evaluation`) }, plural(model.warnings.length, "warning"));
  return [
    heading([name, model.aliases.map(badge)],
      [summary(model), [dataset, cautions].map((link) => link && [" · ", link])],
      button("Download report", () => downloadReport(model)),
      downloadButton("Export", `v1/${path}/export`, `${model.name}-${model.version}.model`),
      deleteButton(`v1/${path}`, `Delete the model ${name}?`)),
    headline(model),
    tabs([...TABS].map(([key, { label }]) => [key, label, address(`${path}/${key}`)]), current),
    await TABS.get(current).view(model),
  ];
}
