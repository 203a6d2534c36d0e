// A model's report as one HTML file: the page's own cards and styles, and no script.

import { saveFile } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { when } from "../../lib/format.js";
import { card, columns, heading } from "../../ui/blocks.js";
import { evaluationCards, headline, summary } from "./evaluation.js";
import { importanceCard, rulesCard } from "./explanation.js";
import { reference } from "./list.js";
import { calibration, outcomes, precisionRecall, roc } from "./plots.js";
import { operatingPoints, sides } from "./points.js";
import { describeDecision } from "./rules.js";

const HEAD = `<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;

export async function downloadReport(model) {
  const [found, evaluation, rules] = await Promise.all(
    [operatingPoints(model), evaluationCards(model, Infinity), rulesCard(model, Infinity)]);
  const body = h("body", {}, h("main", { class: "stack" },
    heading(reference(model), `${summary(model)} · trained ${when(model.created_at)}`),
    headline(model),
    found && decisionCards(model, found),
    evaluation,
    importanceCard(model),
    rules));
  const title = h("title", {}, `${reference(model)} · Counterpoise`);
  const styles = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText));
  const html = `<!doctype html>\n<html lang="en"><head>${HEAD}${title.outerHTML}
<style>${styles.join("\n")}</style></head>${body.outerHTML}</html>\n`;
  saveFile(new Blob([html], { type: "text/html" }), `${model.name}-${model.version}.html`);
}

function decisionCards(model, { points, own }) {
  const plots = [precisionRecall(points), roc(points)];
  const point = points[own];
  if (point) for (const { mark } of plots) mark(point);
  return [
    columns(card("Decision", describeDecision(model), point && outcomes(point, sides(model))), plots[0].node),
    columns(plots[1].node, calibration(points)),
  ];
}
