// A model after its launch: whether new rows look like the old, and how its answers turned out.

import { get, list, send, sendFile } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count, plural, probability, quoted, when } from "../../lib/format.js";
import { interval, metricFormat, metricName } from "../../lib/metrics.js";
import { go, refresh } from "../../lib/navigation.js";
import { button, removeButton, toast } from "../../ui/actions.js";
import { card, columns, row, warnings } from "../../ui/blocks.js";
import { tableDropzone } from "../../ui/dropzone.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";
import { driftCard } from "./drift.js";
import { reference } from "./list.js";

const LABEL_OPTIONS = {
  id: { title: "Id column", type: "string", description: "Rows with one id count once, by their latest label." },
  complete: { type: "boolean", default: false, description: "True if no row was left out because of its score." },
};

export async function monitoringTab(model) {
  const path = `v1/models/${model.id}`;
  const [performance, posts] = await Promise.all([get(`${path}/performance`), list(`models/${model.id}/labels`)]);
  const drift = h("div", { class: "outcome" });

  async function checkDrift(file, options) {
    fill(drift);
    fill(drift, driftCard(await sendFile(`${path}/drift`, file, options)));
  }

  const addLabels = (file, options) => sendFile(`${path}/labels`, file, options).then(refresh);
  return [
    columns(
      card("Check for drift", "See whether new rows still look like the training rows. Nothing is stored.",
        tableDropzone("Drop new rows, or choose a file", checkDrift)),
      card("Add true labels", `Rows whose ${quoted(model.target)} is now known. Only scores and labels are kept.`,
        tableDropzone("Drop labelled rows, or choose a file", addLabels, LABEL_OPTIONS))),
    drift,
    posts.length > 0 && columns(performanceCard(model, performance), postsCard(path, posts)),
  ];
}

function performanceCard(model, performance) {
  async function refit(what) {
    const refitted = await send("POST", `v1/models/${model.id}/refit`, { what });
    const done = what === "threshold"
      ? `The threshold is now ${probability(refitted.decision.threshold)}.`
      : `Made ${reference(refitted)}.`;
    toast([done, ...refitted.warnings].join(" "));
    go(`models/${refitted.id}`);
  }

  const { n_labelled, n_rows, n_flagged, metrics } = performance;
  const lead = `${plural(n_labelled, "label")} on ${plural(n_rows, "row")}, with ${count(n_flagged)} flagged.`;
  return card("Live results", lead,
    warnings(performance.warnings),
    table([
      textColumn("Metric", ([name]) => metricName(name)),
      numberColumn("In training", ([name]) => metricFormat(name)(model.metrics[name]?.value)),
      numberColumn("Live", ([name, { value }]) => metricFormat(name)(value)),
      textColumn("95% interval", ([name, estimate]) => interval(name, estimate) ?? estimate.reason),
    ], Object.entries(metrics), { pageSize: Infinity }),
    row(
      model.classes.length <= 2 && button("Refit the threshold", () => refit("threshold")),
      button("Recalibrate as a new version", () => refit("calibration"))));
}

const postsCard = (path, posts) => card("Added labels", null, table([
  textColumn("Added", (post) => when(post.created_at)),
  numberColumn("Rows", (post) => count(post.n_rows)),
  numberColumn("Labelled", (post) => count(post.n_labelled)),
  numberColumn("Change", (post) => removeButton(`${path}/labels/${post.id}`, "Remove these labels?")),
], posts, { pageSize: 5 }));
