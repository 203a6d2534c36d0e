// The pictures of a model's operating points. `mark` puts a plot's dot on one of them.

import { plot } from "../../charts/plot.js";
import { h } from "../../lib/dom.js";
import { count, percent, plural } from "../../lib/format.js";
import { card, figures } from "../../ui/blocks.js";
import { calibrationBins, costAt } from "./points.js";

const SMALL = { width: 350, height: 250 };

function curve(axes, points, place, guide) {
  const { node, marker } = plot(axes, (pen) => [
    guide && pen.line(guide, "guide"),
    pen.line(points.map(place), "common"),
  ]);
  let move;
  return { node, mark: (point) => (move ??= marker())(...place(point)) };
}

export function precisionRecall(points) {
  const chance = points[0].precision;
  const label = "Precision and recall";
  const axes = { label, x: { title: "Recall" }, y: { title: "Precision" }, width: 520, height: 350 };
  const { node, mark } = curve(axes, points, (at) => [at.recall, at.precision ?? 1], [[0, chance], [1, chance]]);
  return { node: card(label, "The dashed line is chance.", node), mark };
}

export function roc(points) {
  const axes = { label: "ROC curve", x: { title: "False alarm rate" }, y: { title: "Recall" }, ...SMALL };
  const toOrigin = [...points, { alarmRate: 0, recall: 0 }];
  const { node, mark } = curve(axes, toOrigin, (at) => [at.alarmRate, at.recall], [[0, 0], [1, 1]]);
  return { node: card("ROC", "Rare rows found, against false alarms.", node), mark };
}

/** The point `shown` is always in view. */
export function costCurve(points, prices, shown) {
  // Flagging everything can cost so much that the rest of the curve would lie flat.
  const costs = points.map((at) => costAt(at, prices));
  const wanted = Math.max(2 * Math.min(costs[0], costs.at(-1)), 1.2 * costAt(shown, prices));
  const most = Math.min(Math.max(...costs), wanted || Infinity) || 1;
  const x = { title: "Threshold", domain: [0, Math.min(1, 1.05 * points.at(-1).threshold)] };
  const axes = { label: "Cost by threshold", x, y: { title: "Cost", domain: [0, most] }, ...SMALL };
  const inView = points.filter((_, at) => costs[at] <= most);
  const { node, mark } = curve(axes, inView, (at) => [at.threshold, Math.min(costAt(at, prices), most)]);
  return { node: card("Cost", "The errors' cost at each threshold.", node), mark };
}

export function calibration(points) {
  const bins = calibrationBins(points);
  const most = Math.min(1, 1.25 * Math.max(...bins.flatMap((bin) => [bin.predicted, bin.observed])));
  const axis = (title) => ({ title, domain: [0, most] });
  const axes = { label: "Calibration", x: axis("Predicted probability"), y: axis("Observed share"), ...SMALL };
  const { node } = plot(axes, (pen) => [
    pen.line([[0, 0], [most, most]], "guide"),
    pen.line(bins.map((bin) => [bin.predicted, bin.observed]), "common"),
    bins.map(({ predicted, observed, rows }) => pen.dot(predicted, observed, 4, "common solid",
      `${plural(rows, "row")}: ${percent(predicted)} predicted, ${percent(observed)} observed`)),
  ]);
  return card("Calibration", "True probabilities lie on the diagonal.", node);
}

/** The confusion matrix at one point, and its rates. */
export function outcomes(point, [yes, no]) {
  const cell = (name, text, kind) =>
    h("td", { class: kind, "data-count": name }, h("strong", {}, count(point[name])), text);
  const header = (scope, text) => h("th", { scope, title: text }, h("span", {}, text));
  return [
    h("table", { class: "confusion", "aria-label": "Confusion matrix" },
      h("tr", {}, h("td"), header("col", "Flagged"), header("col", "Not flagged")),
      h("tr", {}, header("row", yes), cell("hits", "found", "right"), cell("misses", "missed", "wrong")),
      h("tr", {}, header("row", no), cell("alarms", "false alarms", "wrong"), cell("passes", "left alone", "right"))),
    figures([
      ["Precision", percent(point.precision)],
      ["Recall", percent(point.recall)],
      ["F1", percent(point.f1)],
      ["Flagged", percent(point.alertRate)],
    ], "plain"),
  ];
}
