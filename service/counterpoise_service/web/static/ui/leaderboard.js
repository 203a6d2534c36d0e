import { h } from "../lib/dom.js";
import { count, number, percent, pipelineName, settings, signed } from "../lib/format.js";
import { metricFormat, metricName } from "../lib/metrics.js";
import { numberColumn, table, textColumn, twoLines } from "./table.js";

export const pipelineCell = (pipeline) =>
  twoLines(pipelineName(pipeline), settings({ ...pipeline.resampler.params, ...pipeline.learner.params }));

/** The pipelines that a search has tried. */
export function leaderboard(entries, metric, pageSize) {
  const format = metricFormat(metric);
  const gain = ({ resampling_gain: gain }) =>
    gain?.value != null &&
      twoLines(signed(gain.value, format), `${format(gain.low)} to ${format(gain.high)}`);
  const share = ({ weight }) => weight > 0 && [h("meter", { value: weight, "aria-hidden": "true" }), percent(weight)];
  return table([
    numberColumn("#", (entry) => entries.indexOf(entry) + 1),
    textColumn("Pipeline", (entry) => entry.name),
    numberColumn(metricName(metric), (entry) => format(entry.score)),
    entries.some(gain) && numberColumn("Gain from resampling", gain),
    entries.some(share) && numberColumn("Share of the blend", share),
    numberColumn("Rows", (entry) => count(entry.n_rows)),
    numberColumn("Seconds", (entry) => number(entry.seconds)),
  ].filter(Boolean), entries, { pageSize });
}
