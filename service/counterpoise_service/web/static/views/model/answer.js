// What a model says of one row, and why.

import { brief, classKey, largestFirst, number, percent, quoted, signed } from "../../lib/format.js";
import { figures, muted } from "../../ui/blocks.js";
import { bars } from "../../ui/chart.js";
import { sides } from "./points.js";

export const answerOf = (model, answer) => (model.task === "regression" ? value : label)(model, answer);

/** A bare imported model gives the value alone, and one that aims at the extremes gives it twice. */
const value = (model, { values, low, high, probability, alerts, extreme_values: extremes, expected_costs }) => figures([
  [brief(model.target), number(values[0]), low && `${number(low[0])} to ${number(high[0])}`],
  probability && [`Chance of ${sides(model)[0]}`, percent(probability[0]), alerts[0] ? "alert" : "no alert"],
  extremes && extremes[0] !== values[0] && ["Extreme value", number(extremes[0]), "if it turns out rare"],
  expectedCost(expected_costs),
].filter(Boolean), "plain large");

const expectedCost = (costs) => costs && ["Expected cost", number(costs[0]), "of this decision"];

function label(model, { labels, probabilities, threshold, expected_costs }) {
  const chances = Object.fromEntries(Object.entries(probabilities).map(([key, [p]]) => [key, p]));
  const positive = classKey(model.positive, chances);
  return [
    figures([
      [brief(model.target), brief(labels[0])],
      [`Chance of ${quoted(model.positive)}`, percent(chances[positive]),
        threshold !== null && `flagged from ${percent(threshold)}`],
      expectedCost(expected_costs),
    ].filter(Boolean), "plain large"),
    model.classes.length > 2 && bars(largestFirst(chances).map(([name, chance]) => ({
      name, value: chance, text: percent(chance), colour: name === positive ? "rare-class" : "common",
    })), { most: 1, shown: 5 }),
  ];
}

export function reasons({ label: explained, rows: [{ contributions }] }) {
  const effects = largestFirst(contributions).filter(([, effect]) => effect);
  return effects.length > 0 && [
    muted(`What each column adds to the ${explained === null ? "value" : `log-odds of ${quoted(explained)}`}:`),
    bars(effects.map(([name, effect]) => ({ name, value: effect, text: signed(effect) })), { shown: 10, is_signed: true }),
  ];
}
