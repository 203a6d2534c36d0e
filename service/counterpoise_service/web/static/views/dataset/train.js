import { list } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { metricSchema } from "../../lib/metrics.js";
import { form as actionForm } from "../../ui/actions.js";
import { card, folded } from "../../ui/blocks.js";
import { checkbox, fields } from "../../ui/fields.js";
import { catalogue, pipelinePicker } from "../../ui/methods.js";
import { modelsTable } from "../model/list.js";
import { historyInputs } from "./history.js";
import { monotoneInputs } from "./monotone.js";
import { scoreInputs } from "./scores.js";

export const label = "Train";

export async function form(study, given) {
  const { dataset, choice, target: { task } } = study;
  const [methods, models] = await Promise.all([catalogue(task), list("models", { dataset_id: dataset.id })]);
  const basics = fields({
    name: { type: "string", unset: "as the dataset", description: "A name in use gets its next version." },
    time_budget_s: {
      type: "number",
      default: 60,
      description: "The search stops sooner once nothing improves.",
    },
    metric: { ...metricSchema(task), description: "What ranks the pipelines." },
  }, given);
  const more = fields(validationSchema(study), given);
  const validation = folded("Groups, time and validation", more.node);
  validation.open = Object.keys(more.read()).length > 0;
  const history = historyInputs(study, given.history);
  const monotone = monotoneInputs(study, given.monotone);
  const score = scoreInputs(study, given.score);
  const pipeline = pipelinePicker(methods, task, given.pipeline);
  pipeline.node.hidden = !given.pipeline;
  const byHand = checkbox("Choose the pipeline myself, instead of searching", {
    checked: Boolean(given.pipeline),
    onchange: ({ target }) => (pipeline.node.hidden = !target.checked),
  });
  const start = () => study.start("models", {
    dataset_id: dataset.id,
    ...choice,
    ...basics.read(),
    ...more.read(),
    history: history.read(),
    monotone: monotone.read(),
    score: score.read(),
    pipeline: pipeline.node.hidden ? undefined : pipeline.read(),
  });
  return [
    card("Train a model", "Resamplers and learners are tried in pairs, and the best are blended.",
      actionForm("Train", start, basics.node, history.node, h("div", {}, byHand), pipeline.node,
        validation, monotone.node, score.node)),
    models.length > 0 && card("Models of this dataset", null, modelsTable(models)),
  ];
}

function validationSchema({ dataset, choice, target }) {
  const names = dataset.columns.map(({ name }) => name).filter((name) => name !== choice.target);
  const column = (description) => ({ enum: names, description });
  const forecasting = {
    lags: { type: "integer", default: 0, description: "Earlier values of the target, as features." },
    horizon: { type: "number", unset: "one step", description: "How far ahead to forecast." },
    series: column("A column, such as a shop, whose values each have their own lags."),
  };
  return {
    validation: {
      enum: ["auto", "shuffled"],
      default: "auto",
      description: "Auto tests on later rows or new subjects, if the table has them.",
    },
    group: column("A column, such as a patient, whose rows are tested together."),
    time: column("Rows are tested by fits on earlier rows only."),
    gap: { type: "number", default: 0, description: "Time left out before a test; days for dates." },
    weight: column("How much each row counts."),
    ...(target.task === "regression" && forecasting),
    n_folds: { type: "integer", default: 5 },
    blend: { type: "boolean", default: true, description: "No keeps the one best pipeline." },
    seed: { type: "integer", default: 0 },
  };
}
