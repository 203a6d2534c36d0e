import { list } from "../../lib/api.js";
import { brief, count, pipelineName, plural, quoted } from "../../lib/format.js";
import { interval, metricFormat, metricMeaning, metricName } from "../../lib/metrics.js";
import { card, empty, figures, sentences, warnings } from "../../ui/blocks.js";
import { estimateCell, whyUndefined } from "../../ui/estimates.js";
import { leaderboard } from "../../ui/leaderboard.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";

// None depends on the threshold, so none can disagree with the slider below.
const HEADLINES = {
  classification: ["average_precision", "roc_auc", "brier", "log_loss"],
  regression: ["rmse", "total_ratio", "sera", "coverage"],
};

export function summary({ target, task, positive, n_rows, pipeline: { members } }) {
  const goal = task === "regression" ? `Predicts ${brief(target)}` : `Finds ${quoted(positive)} in ${brief(target)}`;
  const how = members.length > 1 ? `a blend of ${members.length} pipelines` : members.map(pipelineName)[0];
  return [goal, how, n_rows > 0 && plural(n_rows, "row")].filter(Boolean).join(" · ");
}

export function headline({ task, classes, metric, metrics }) {
  const names = [...new Set([metric, ...HEADLINES[task]])].filter((name) => metrics[name]).slice(0, 4);
  const title = (name) => metricName(name) + (classes.length > 2 ? ", all classes" : "");
  return names.length > 0 && figures(names.map((name) =>
    [title(name), metricFormat(name)(metrics[name].value), interval(name, metrics[name])]));
}

export async function evaluationCards(model, pageSize) {
  return [
    warnings(model.warnings),
    model.findings.length > 0 && card("Findings", null, sentences(model.findings)),
    metricsCard(model),
    model.classes.length > 2 && model.metrics.recall && await classesCard(model, pageSize),
    model.leaderboard.length > 0 &&
      card("Leaderboard", "Every pipeline that was tried. The best of many scores is a little too kind.",
        leaderboard(model.leaderboard, model.metric, pageSize)),
  ];
}

async function classesCard({ id }, pageSize) {
  const classes = (await list(`models/${id}/classes`)).toSorted((a, b) => a.n_rows - b.n_rows);
  const scores = ["precision", "recall", "f1", "average_precision"].map((name) =>
    numberColumn(metricName(name), (each) => estimateCell(name, each[name])));
  return card("Classes", "Each against the rest, the rarest first, with 95% intervals.", table([
    textColumn("Class", ({ label }) => String(label)),
    numberColumn("Rows", ({ n_rows }) => count(n_rows)),
    ...scores,
  ], classes, { pageSize, textOf: ({ label }) => String(label) }));
}

function metricsCard({ task, metrics, validation, classes, decision }) {
  const rows = Object.entries(metrics);
  if (!rows.length) return empty("This model came without metrics.");
  const lead = [
    validation &&
      `From ${count(validation.n_rows)} held-out rows in ${plural(validation.n_folds, `${validation.scheme} fold`)}.`,
    validation?.reason,
    decision.rule !== "threshold" &&
      "Each fold is labelled by a decision made on the others, so these can differ from the confusion matrix.",
    classes.length > 2 && "They are means over the classes.",
  ];
  return card("Metrics", lead.filter(Boolean).join(" "), table([
    textColumn("Metric", ([name]) => twoLines(metricName(name), metricMeaning(name, task))),
    numberColumn("Value", ([name, { value }]) => metricFormat(name)(value)),
    numberColumn("95% interval", ([name, estimate]) => interval(name, estimate)),
  ], rows, { pageSize: Infinity }), whyUndefined(metrics));
}
