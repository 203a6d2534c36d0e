import { count, pipelineName, plural } from "../../lib/format.js";
import { metricFormat, metricMeaning, metricName } from "../../lib/metrics.js";
import { card, empty, figures, sentences, warnings } from "../../ui/blocks.js";
import { leaderboard } from "../../ui/leaderboard.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";

const HEADLINES = {
  classification: ["average_precision", "roc_auc", "f1", "brier"],
  regression: ["sera", "rare_rmse", "rmse", "coverage"],
};

export function summary({ target, task, positive, n_rows, pipeline: { members } }) {
  const goal = task === "regression" ? `Predicts ${target}` : `Finds “${positive}” in ${target}`;
  const how = members.length > 1 ? `a blend of ${members.length} pipelines` : members.map(pipelineName)[0];
  return [goal, how, n_rows > 0 && plural(n_rows, "row")].filter(Boolean).join(" · ");
}

function interval(name, { low, high }) {
  const format = metricFormat(name);
  return low == null ? null : `${format(low)} to ${format(high)}`;
}

export function headline({ task, classes, metric, metrics }) {
  const names = [...new Set([metric, ...HEADLINES[task]])].filter((name) => metrics[name]).slice(0, 4);
  const title = (name) => metricName(name) + (classes.length > 2 && name !== "brier" ? ", all classes" : "");
  return names.length > 0 && figures(names.map((name) =>
    [title(name), metricFormat(name)(metrics[name].value), interval(name, metrics[name])]));
}

export function evaluationTab(model, pageSize = 10) {
  return [
    warnings(model.warnings),
    model.findings.length > 0 && card("Findings", null, sentences(model.findings)),
    metricsCard(model),
    model.leaderboard.length > 0 &&
      card("Leaderboard", "Every pipeline that was tried. The best of many scores is a little too kind.",
        leaderboard(model.leaderboard, model.metric, pageSize)),
  ];
}

function metricsCard({ metrics, validation, classes }) {
  const rows = Object.entries(metrics);
  if (!rows.length) return empty("This model came without metrics.");
  const lead = [
    validation && `From ${count(validation.n_rows)} held-out rows in ${plural(validation.n_folds, `${validation.scheme} fold`)}.`,
    "Each fold is labelled by a decision made on the others, so these can differ a little from the confusion matrix.",
    classes.length > 2 && "They are means over the classes.",
  ];
  return card("Metrics", lead.filter(Boolean).join(" "), table([
    textColumn("Metric", ([name]) => metricName(name)),
    numberColumn("Value", ([name, { value }]) => metricFormat(name)(value)),
    numberColumn("95% interval", ([name, estimate]) => interval(name, estimate)),
    textColumn("Meaning", ([name, { reason }]) => reason ?? metricMeaning(name)),
  ], rows, { pageSize: Infinity }));
}
