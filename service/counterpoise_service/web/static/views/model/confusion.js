import { h } from "../../lib/dom.js";
import { count, percent } from "../../lib/format.js";
import { figures } from "../../ui/blocks.js";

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
