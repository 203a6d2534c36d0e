// Models judged on a test file: overall, against each other and by segment.

import { get } from "../lib/api.js";
import { count, fixed, plural, signed, when } from "../lib/format.js";
import { metricFormat, metricMeaning, metricName } from "../lib/metrics.js";
import { deleteButton } from "../ui/actions.js";
import { card, columns, heading, link, sentences, warnings } from "../ui/blocks.js";
import { chart } from "../ui/chart.js";
import { estimateCell, whyUndefined } from "../ui/estimates.js";
import { numberColumn, table, textColumn, twoLines } from "../ui/table.js";

const segmentName = (value) => (value == null ? "(empty)" : String(value));

export async function evaluationView({ id }) {
  const found = await get(`v1/evaluations/${id}`);
  const models = found.models.map((each, at) => [" · ", link(`models/${found.model_ids[at]}/test`, each.model)]);
  return [
    heading("Test results", [plural(found.n_rows, "labelled row"), " · ", when(found.created_at), models],
      deleteButton(`v1/evaluations/${id}`, "Delete these results?")),
    warnings(found.warnings),
    found.findings.length > 0 && card("Findings", null, sentences(found.findings)),
    metricsCard(found),
    columns(found.models.map((each) => calibrationCard(each, found.task))),
    found.models.map((each) => segmentCards(each, found.segment_metrics)),
  ];
}

function metricsCard({ models, differences, task }) {
  const ofModel = ({ model, metrics }) => numberColumn(model, (name) => estimateCell(name, metrics[name]));
  const ofDifference = ({ model, baseline, metrics }) => numberColumn(`${model} less ${baseline}`,
    (name) => estimateCell(name, metrics[name], (value) => signed(value, metricFormat(name))));
  return card("Metrics", "Each with its 95% interval.", table([
    textColumn("Metric", (name) => twoLines(metricName(name), metricMeaning(name, task))),
    ...models.map(ofModel),
    ...differences.map(ofDifference),
  ], Object.keys(models[0].metrics), { pageSize: Infinity }), whyUndefined(models[0].metrics));
}

const calibrationCard = ({ model, calibration: bins }, task) =>
  card(`Calibration of ${model}`, "True predictions lie on the diagonal.", chart("calibration", { bins, task }));

function segmentCards({ model, segments, disparities }, metricNames) {
  return [...Map.groupBy(segments, ({ column }) => column)].map(([column, rows]) => {
    const ratios = disparities.filter((each) => each.column === column).map(({ metric, ratio, lowest, highest }) =>
      `${metricName(metric)}: ${segmentName(lowest)} has ${fixed(ratio)} of that of ${segmentName(highest)}.`);
    return card(`${model} by ${column}`, "A dash means that there are too few rows to judge.", table([
      textColumn(column, ({ value }) => segmentName(value)),
      numberColumn("Rows", ({ n_rows }) => count(n_rows)),
      ...metricNames.map((name) =>
        numberColumn(metricName(name), ({ metrics }) => estimateCell(name, metrics[name]))),
    ], rows, { textOf: ({ value }) => segmentName(value) }), sentences(ratios));
  });
}
