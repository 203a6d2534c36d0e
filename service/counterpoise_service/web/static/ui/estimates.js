import { interval, metricFormat, metricName } from "../lib/metrics.js";
import { sentences } from "./blocks.js";
import { twoLines } from "./table.js";

/** A metric's value above its interval. */
export const estimateCell = (name, estimate, format = metricFormat(name)) =>
  estimate && twoLines(format(estimate.value), interval(name, estimate));

/** Why metrics lack a value or an interval. Each reason stands once, and not if it was `said`. */
export function whyUndefined(metrics, said = []) {
  const lacking = Object.entries(metrics).filter(([, { reason }]) => reason && !said.includes(reason));
  const byReason = [...Map.groupBy(lacking, ([, { reason }]) => reason)];
  return sentences(byReason.map(([reason, some]) => `${some.map(([name]) => metricName(name)).join(", ")}: ${reason}`),
    "sentences muted");
}
