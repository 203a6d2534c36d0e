// The threshold slider. Every figure comes from the curve, so moving it asks nothing of the server.

import { fill, h } from "../../lib/dom.js";
import { brief, number, probability } from "../../lib/format.js";
import { button } from "../../ui/actions.js";
import { card, columns, empty, muted } from "../../ui/blocks.js";
import { chart, chartOfModel, charts, chartsDrawn, mark } from "../../ui/chart.js";
import { labelled } from "../../ui/fields.js";
import { outcomes } from "./confusion.js";
import { costAt, operatingPoints, sides } from "./points.js";
import { priceInputs } from "./prices.js";
import { decisionsOf, describeDecision, ruleCard, saveRule } from "./rules.js";

export async function decisionTab(model) {
  const [found, decisions] = await Promise.all([operatingPoints(model), decisionsOf(model)]);
  const inputs = priceInputs(model, decisions);
  const rules = ruleCard(model, decisions, inputs, !found);
  if (!found) return [empty("This model has no held-out rows to draw a curve from."), rules];
  const { curve, points, own } = found;
  const bestF1 = Math.max(...points.map(({ f1 }) => f1));
  const slider = h("input", {
    id: "threshold",
    type: "range",
    max: points.length - 1,
    value: own >= 0 ? own : points.findIndex(({ f1 }) => f1 === bestF1),
    "aria-label": "Threshold",
    oninput: update,
  });
  const current = () => points[slider.value];
  const save = button("Save threshold", saveThreshold, { class: "primary" });
  const [threshold, counts] = [h("output", { for: slider.id }), h("div", { class: "stack" })];
  const [ranking, alarms, calibration] = charts("curves", { curve, at: slider.valueAsNumber }, 3);
  const prices = inputs.read;
  const total = h("output");
  const drawCost = () => chart("cost", { curve, ...prices(), at: slider.valueAsNumber });
  let newestCost = drawCost();
  const cost = h("div", {}, newestCost);

  async function saveThreshold() {
    // The button is disabled once it has saved, and could not keep the focus.
    slider.focus({ preventScroll: true });
    await saveRule(model, { rule: "threshold", value: current().threshold });
  }

  function update() {
    const point = current();
    slider.ariaValueText = probability(point.threshold);
    save.disabled = Number(slider.value) === own;
    fill(threshold, probability(point.threshold));
    fill(counts, outcomes(point, sides(model)));
    fill(total, number(costAt(point, prices())));
    for (const each of [ranking, alarms, cost]) mark(each, slider.value);
  }

  async function reprice() {
    update();
    const drawn = (newestCost = drawCost());
    await chartsDrawn();
    if (drawn === newestCost) mark(fill(cost, drawn), slider.value);
  }

  function moveToCheapest() {
    const costs = points.map((point) => costAt(point, inputs.checked()));
    slider.value = costs.indexOf(Math.min(...costs));
    update();
  }

  inputs.node.classList.add("prices");
  inputs.node.append(
    labelled("Total cost", total),
    button("Lowest", moveToCheapest, { title: "Move to the lowest cost" }));
  inputs.node.addEventListener("input", reprice);
  update();
  return [
    columns(
      card("Threshold", describeDecision(model),
        model.task === "regression" &&
          muted(`A row is flagged from this chance of ${brief(model.target)} ${sides(model)[0]}.`),
        own < 0 && muted("The slider sets one threshold on this class, which would replace that rule."),
        h("div", { class: "slider" }, threshold, slider, save), counts, inputs.node),
      card("Precision and recall", "The dashed line is chance.", ranking)),
    columns(
      card("ROC", "Rare rows found, against false alarms.", alarms),
      card("Calibration", "True probabilities lie on the diagonal.", calibration),
      card("Cost", "The errors' cost at each threshold.", cost)),
    model.task === "regression" ? columns(rules, valuesCard(model)) : rules,
  ];
}

const valuesCard = (model) =>
  card("Predicted against actual",
    "Some held-out rows from each side of the level. Where predictions are true, the means lie on the dashed line.",
    chartOfModel("predicted_against_actual", model));
