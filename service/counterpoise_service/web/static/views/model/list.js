import { h } from "../../lib/dom.js";
import { when } from "../../lib/format.js";
import { metricFormat, metricName } from "../../lib/metrics.js";
import { address } from "../../lib/navigation.js";
import { badge } from "../../ui/blocks.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";

export const reference = ({ name, version }) => `${name}:${version}`;

export const modelsTable = (models) => table([
  textColumn("Name", (model) =>
    [h("a", { href: address(`models/${model.id}`) }, reference(model)), model.aliases.map(badge)]),
  textColumn("Target", (model) => model.target),
  numberColumn("Score", ({ metric, metrics }) =>
    twoLines(metricFormat(metric)(metrics[metric]?.value), metricName(metric))),
  numberColumn("Trained", (model) => when(model.created_at)),
], models, { pageSize: 10, textOf: reference });
