// A model's curve as operating points, and what follows from them.

import { get, nullOn } from "../../lib/api.js";
import { precise } from "../../lib/format.js";

const CALIBRATION_EDGES = [0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9];
const LEAST_BIN_ROWS = 10;

/**
 * `points` by rising threshold, and `own`, the position of the model's decision: -1 where that is
 * no single threshold. Null for a model without held-out rows.
 */
export async function operatingPoints(model) {
  const curve = await get(`v1/models/${model.id}/curve`).catch(nullOn(422));
  if (!curve) return null;
  const points = curve.thresholds.map((threshold, at) => point(threshold, {
    hits: curve.true_positives[at],
    alarms: curve.false_positives[at],
    misses: curve.false_negatives[at],
    passes: curve.true_negatives[at],
    expected: curve.expected_positives[at],
  }));
  const threshold = model.decision.threshold;
  if (threshold == null) return { points, own: -1 };
  if (threshold > points.at(-1).threshold) {
    const { hits: misses, alarms: passes } = points[0];
    points.push(point(threshold, { hits: 0, alarms: 0, misses, passes, expected: 0 }));
  }
  // The curve always has a point that flags the same rows as the model's own threshold.
  const own = points.findIndex((each) => each.threshold >= threshold);
  points[own].threshold = threshold;
  return { points, own };
}

function point(threshold, counts) {
  const { hits, alarms, misses, passes } = counts;
  const flagged = hits + alarms;
  return {
    ...counts,
    threshold,
    flagged,
    precision: flagged ? hits / flagged : null,
    recall: hits / (hits + misses),
    f1: (2 * hits) / (flagged + hits + misses),
    alarmRate: alarms / (alarms + passes || 1),
    alertRate: flagged / (flagged + misses + passes),
  };
}

export const costAt = ({ alarms, misses }, prices) =>
  alarms * prices.false_positive + misses * prices.false_negative;

/** Bands of probability, each with what was `predicted` on average and what was `observed`. */
export function calibrationBins(points) {
  const none = { flagged: 0, hits: 0, expected: 0 };
  const cuts = [none];
  for (const edge of CALIBRATION_EDGES.toReversed()) {
    const cut = points.find(({ threshold }) => threshold >= edge) ?? none;
    const nRows = cut.flagged - cuts.at(-1).flagged;
    if (nRows >= LEAST_BIN_ROWS || (edge === 0 && nRows > 0)) cuts.push(cut);
  }
  return cuts.slice(1).map((cut, at) => {
    const within = (name) => cut[name] - cuts[at][name];
    const rows = within("flagged");
    return { rows, predicted: within("expected") / rows, observed: within("hits") / rows };
  });
}

/** What a flagged row is, and what the others are. */
export function sides({ task, classes, positive, decision }) {
  if (task === "regression") {
    const [sign, opposite] = decision.side === "below" ? ["≤", ">"] : ["≥", "<"];
    return [sign, opposite].map((each) => `${each} ${precise(decision.level)}`);
  }
  const others = classes.filter((label) => label !== positive);
  return [String(positive), others.length === 1 ? String(others[0]) : "another class"];
}
