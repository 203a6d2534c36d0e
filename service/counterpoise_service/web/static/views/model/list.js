import { brief, when } from "../../lib/format.js";
import { metricFormat, metricName } from "../../lib/metrics.js";
import { badge, link } from "../../ui/blocks.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";

export const reference = ({ name, version }) => `${name}:${version}`;

export const modelsTable = (models) => table([
  textColumn("Name", (model) => [link(`models/${model.id}`, reference(model)), model.aliases.map(badge)]),
  textColumn("Target", (model) => brief(model.target)),
  numberColumn("Score", ({ metric, metrics }) =>
    twoLines(metricFormat(metric)(metrics[metric]?.value), metricName(metric))),
  numberColumn("Trained", (model) => when(model.created_at)),
], models, { pageSize: 10, textOf: reference });
