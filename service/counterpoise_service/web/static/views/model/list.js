import { brief, when } from "../../lib/format.js";
import { metricFormat, metricName } from "../../lib/metrics.js";
import { badge, link } from "../../ui/blocks.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";

export const reference = ({ name, version }) => `${name}:${version}`;

const badges = (model) => [...model.aliases, ...(model.is_held_back ? ["held back"] : [])].map(badge);

/** A recalibrated version's figure compares only with its parent's on the same rows. */
function score({ metric, metrics, parent }) {
  const shown = (figures) => metricFormat(metric)(figures[metric]?.value);
  const beside = parent ? ` on live rows, where version ${parent.version} has ${shown(parent.metrics)}` : "";
  return twoLines(shown(metrics), metricName(metric) + beside);
}

export const modelsTable = (models) => table([
  textColumn("Name", (model) => [link(`models/${model.id}`, reference(model)), badges(model)]),
  textColumn("Target", (model) => brief(model.target)),
  numberColumn("Score", score),
  numberColumn("Trained", (model) => when(model.created_at)),
], models, { pageSize: 10, textOf: reference });
