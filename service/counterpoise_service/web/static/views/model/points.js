// A model's curve as operating points, and what follows from them.

import { get, nullOn } from "../../lib/api.js";
import { precise } from "../../lib/format.js";

/**
 * The `curve`, its `points` by rising threshold, and `own`, the position of the model's decision:
 * -1 where that is no single threshold. Null for a model without held-out rows.
 */
export async function operatingPoints(model) {
  const curve = await get(`v1/models/${model.id}/curve`).catch(nullOn(422));
  if (!curve) return null;
  const points = curve.thresholds.map((threshold, at) => point(threshold, {
    hits: curve.true_positives[at],
    alarms: curve.false_positives[at],
    misses: curve.false_negatives[at],
    passes: curve.true_negatives[at],
  }));
  const threshold = model.decision.threshold;
  if (threshold == null) return { curve, points, own: -1 };
  if (threshold > points.at(-1).threshold) {
    const { hits: misses, alarms: passes } = points[0];
    points.push(point(threshold, { hits: 0, alarms: 0, misses, passes }));
  }
  // The curve always has a point that flags the same rows as the model's own threshold.
  const own = points.findIndex((each) => each.threshold >= threshold);
  points[own].threshold = threshold;
  return { curve, points, own };
}

function point(threshold, counts) {
  const { hits, alarms, misses, passes } = counts;
  const flagged = hits + alarms;
  return {
    ...counts,
    threshold,
    precision: flagged ? hits / flagged : null,
    recall: hits / (hits + misses),
    f1: (2 * hits) / (flagged + hits + misses),
    alertRate: flagged / (flagged + misses + passes),
  };
}

export const costAt = ({ alarms, misses }, prices) =>
  alarms * prices.false_positive + misses * prices.false_negative;

/** What a flagged row is, and what the others are. */
export function sides({ task, classes, positive, decision }) {
  if (task === "regression") {
    const [sign, opposite] = decision.side === "below" ? ["≤", ">"] : ["≥", "<"];
    return [sign, opposite].map((each) => `${each} ${precise(decision.level)}`);
  }
  const others = classes.filter((label) => label !== positive);
  return [String(positive), others.length === 1 ? String(others[0]) : "another class"];
}
