// A model after its launch: whether new rows look like the old, and how its answers turned out.

import { get, list, send, sendFile } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { brief, count, plural, probability, quoted, when } from "../../lib/format.js";
import { metricName } from "../../lib/metrics.js";
import { go, refresh } from "../../lib/navigation.js";
import { button, removeButton, toast } from "../../ui/actions.js";
import { card, columns, row, warnings } from "../../ui/blocks.js";
import { chartsDrawn } from "../../ui/chart.js";
import { tableDropzone } from "../../ui/dropzone.js";
import { estimateCell, whyUndefined } from "../../ui/estimates.js";
import { fields } from "../../ui/fields.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";
import { driftCard, findingsList } from "./drift.js";
import { reference } from "./list.js";
import { preview } from "./preview.js";
import { priceInputs } from "./prices.js";
import { decisionsOf, rulePicker } from "./rules.js";

const UNLABELLED = { ordinary: "are ordinary", random: "were passed over at random" };
const LABEL_OPTIONS = {
  id: { type: "string", description: "Rows with one id count once, by their latest label." },
  unlabelled: {
    enum: Object.keys(UNLABELLED),
    nameOf: (choice) => UNLABELLED[choice],
    unset: "are not known",
  },
  complete: { type: "boolean", default: false, description: "Yes if no row is absent for its score or its label." },
};

export async function monitoringTab(model) {
  const path = `v1/models/${model.id}`;
  const [performance, posts, decisions] = await Promise.all([
    get(`${path}/performance`),
    list(`models/${model.id}/labels`),
    decisionsOf(model),
  ]);
  const drift = h("div", { class: "outcome" });

  async function checkDrift(file, options) {
    fill(drift);
    const found = driftCard(await sendFile(`${path}/drift`, file, options));
    await chartsDrawn();
    fill(drift, found).scrollIntoView({ block: "nearest" });
  }

  const labelOptions = fields(LABEL_OPTIONS, { id: posts[0]?.id_column, unlabelled: posts[0]?.unlabelled });

  async function addLabels(file, options) {
    const post = await sendFile(`${path}/labels`, file, { ...labelOptions.read(), ...options, name: file.name });
    if (post.warnings.length > 0) toast(post.warnings.join(" "));
    refresh();
  }

  return [
    columns(
      card("Check for drift", "See whether new rows still look like the training rows. Nothing is stored.",
        tableDropzone("Drop new rows, or choose a file", checkDrift)),
      card("Add true labels", `Rows whose ${quoted(model.target)} is now known. Only scores and labels are kept.`,
        labelOptions.node, tableDropzone("Drop labelled rows, or choose a file", addLabels))),
    drift,
    posts.length > 0 && [performanceCard(performance), columns(refitCard(model, decisions), postsCard(path, posts))],
  ];
}

/** A column's title, with the threshold that its figures are of. */
function titled(title, thresholds) {
  const ends = new Set([thresholds[0], thresholds.at(-1)].filter((each) => each != null).map(probability));
  return ends.size > 0 ? `${title}, at ${[...ends].join(" to ")}` : title;
}

function performanceCard(performance) {
  const { n_labelled, n_rows, n_flagged, metrics, findings, training, present } = performance;
  const lead = `${plural(n_labelled, "label")} on ${plural(n_rows, "row")}, of which ${count(n_flagged)} were flagged. ` +
    "Under each figure is its 95% interval.";
  const column = (title, thresholds, figures) =>
    numberColumn(titled(title, thresholds), ([name]) => estimateCell(name, figures[name]));
  return card("Live results", lead,
    findingsList(performance.finding_details),
    warnings(performance.warnings.filter((text) => !findings.includes(text))),
    table([
      textColumn("Metric", ([name]) => metricName(name)),
      column("In training", [training?.threshold], training?.metrics ?? {}),
      column("Live", performance.thresholds, metrics),
      ...(present ? [column("Live", [present.threshold], present.metrics)] : []),
    ], Object.entries(metrics), { pageSize: Infinity }),
    whyUndefined(metrics, [...performance.warnings, ...findings]));
}

function refitCard(model, decisions) {
  const aims = decisions.map(({ aim, decision }) => aim ?? decision);
  const own = aims.find(({ rule }) => rule !== "threshold") ?? { rule: "f_beta" };
  const picker = rulePicker(own, priceInputs(model, decisions), { title: "Aim at", without: "threshold", showsPrices: true });
  const ask = (what, more) => send("POST", `v1/models/${model.id}/refit`, { what, decision: picker.read(), ...more });
  const hasThreshold = model.classes.length <= 2;
  const outcome = preview(model, async () =>
    picker.isFilled() && ask(hasThreshold ? "threshold" : "calibration", { preview: true }));

  async function refit(what) {
    const refitted = await ask(what);
    const done = what === "threshold"
      ? `The threshold is now ${probability(refitted.decision.threshold)}.`
      : `Made ${reference(refitted)}.`;
    toast([done, ...refitted.warnings].join(" "));
    go(`models/${refitted.id}`);
  }

  outcome.update();
  return card("Refit", "The preview is of the labelled rows. Nothing changes until you press a button.",
    h("div", { class: "fields", oninput: outcome.update }, picker.nodes),
    outcome.node,
    row(
      hasThreshold && button("Refit the threshold", () => refit("threshold")),
      button("Recalibrate as a new version", () => refit("calibration"))));
}

const postsCard = (path, posts) => card("Added labels", null, table([
  textColumn("Added", (post) => twoLines(brief(post.name ?? "Rows"), when(post.created_at))),
  numberColumn("Labelled", (post) => `${count(post.n_labelled)} of ${count(post.n_rows)}`),
  numberColumn("Change", (post) => removeButton(`${path}/labels/${post.id}`, "Remove these labels?")),
], posts, { pageSize: 5 }));
