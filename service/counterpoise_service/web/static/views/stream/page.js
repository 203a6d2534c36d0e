// A stream: how many events, alerts and labels it has had, and how its models' answers turned out.

import { get, nullOn, send, sendFile } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count, plural, precise, quoted, when } from "../../lib/format.js";
import { startJob } from "../../lib/jobs.js";
import { metricName } from "../../lib/metrics.js";
import { address, go, refresh } from "../../lib/navigation.js";
import { button, deleteButton, downloadButton, form, toast } from "../../ui/actions.js";
import { card, columns, empty, figures, heading, link, problem, row, sentences, tabs, warnings } from "../../ui/blocks.js";
import { tableDropzone } from "../../ui/dropzone.js";
import { estimateCell, whyUndefined } from "../../ui/estimates.js";
import { fields } from "../../ui/fields.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";
import { driftCard } from "../model/drift.js";
import { reference } from "../model/list.js";
import { moment } from "./list.js";
import { timeline } from "./timeline.js";

const MOST_MODELS = 8;
const UNKNOWN_IDS = { unknown_ids: { enum: ["refuse", "skip"], default: "refuse" } };

export async function streamView({ id, tab }) {
  const stream = await get(`v1/streams/${id}`);
  const path = `v1/streams/${stream.id}`;
  const [activity, ...found] = await Promise.all([
    get(`${path}/activity`),
    ...stream.models.slice(-MOST_MODELS).reverse().map((model) => get(`v1/models/${model}`).catch(nullOn(404))),
  ]);
  const models = found.filter(Boolean);
  const model = models.find((each) => each.id === tab) ?? models[0];
  const snapshot = async () => go(`datasets/${(await send("POST", `${path}/snapshots`, {})).id}`, { target: stream.target });
  return [
    heading(stream.name, summary(stream),
      button("Take a snapshot", snapshot),
      downloadButton("Download events", `${path}/events`, `${stream.name}.csv`),
      deleteButton(path, `Delete the stream ${stream.name} and all its events?`)),
    figures([
      ["Events", count(stream.n_events), stream.last_event_at && `Last received ${when(stream.last_event_at)}`],
      ["Labelled", count(stream.n_labelled), stream.last_label_at && `Last received ${when(stream.last_label_at)}`],
      ["Newest event", moment(stream.newest), `The oldest is from ${moment(stream.oldest)}`],
    ]),
    activity.periods.length > 0 && activityCards(stream, activity),
    model
      ? [tabs(models.map((each) => [each.id, reference(each), address(`streams/${stream.id}/${each.id}`)]), model.id),
        liveCards(stream, model)]
      : card("Live results", null, empty(`No model has answered yet. Add ?stream=${stream.name} to a prediction.`)),
    columns(appendCard(stream, path), eraseCard(stream, path)),
  ];
}

function summary({ target, time, newest, keep_for }) {
  const unit = typeof newest === "string" ? " days" : "";
  const kept = keep_for ? `, kept for ${precise(keep_for)}${unit}` : "";
  return `Events in the order of ${quoted(time)}, labelled by ${quoted(target)}${kept}`;
}

const activityCards = (stream, activity) => columns(
  card("Volume", null, timeline("Events", activity, [
    { name: "Events", colour: "rest", value: (each) => each.n_events },
    { name: "Labelled", colour: "common", value: (each) => each.n_labelled },
  ])),
  card("Alerts", null, timeline("Events", activity, [
    { name: "Flagged", colour: "rare-class", value: (each) => (each.n_answered ? each.n_flagged : null) },
    ...(stream.ordinary == null ? [] : [
      { name: `Labelled other than ${quoted(stream.ordinary)}`, colour: "common", value: (each) => each.n_positive },
    ]),
  ], { asLines: true })));

/** These take longer than the rest of the page, which does not wait for them. */
function liveCards(stream, model) {
  function later(route, view) {
    const place = h("div", { class: "stack", "aria-busy": "true" });
    get(`v1/models/${model.id}/${route}`, { stream: stream.id }).then(view, problem)
      .then((nodes) => { fill(place, nodes).ariaBusy = "false"; });
    return place;
  }
  return [later("performance", (found) => performanceCards(stream, model, found)), later("drift", driftCard)];
}

function performanceCards(stream, model, performance) {
  const { n_rows, n_labelled, n_flagged, n_waiting, metrics } = performance;
  const lead = `${plural(n_rows, "event")} due, ${count(n_labelled)} labelled and ${count(n_flagged)} flagged. ` +
    `${count(n_waiting)} more are not yet due.`;
  const prefix = model.classes.length ? "" : "alert_";
  const line = (name, colour) =>
    ({ name: metricName(prefix + name), colour, value: (each) => each.metrics[prefix + name]?.value });
  return columns(
    card("Live results", lead,
      sentences(performance.findings), warnings(performance.warnings),
      n_labelled > 0 && table([
        textColumn("Metric", ([name]) => metricName(name)),
        numberColumn("In training", ([name]) => estimateCell(name, model.metrics[name])),
        numberColumn("Live", ([name, estimate]) => estimateCell(name, estimate)),
      ], Object.entries(metrics), { pageSize: 6 }),
      n_labelled > 0 && whyUndefined(metrics, [...performance.warnings, ...performance.findings]),
      row(button("Retrain on this stream", () => startJob(`models/${model.id}/retrain`, { stream: stream.id })),
        link(`models/${model.id}`, `Open ${reference(model)}`))),
    n_labelled > 0 && card("Live results over time", null, timeline("Score", performance,
      [line("precision", "rare-class"), line("recall", "common"), line("average_precision", "safe")],
      { asLines: true, top: 1 })));
}

function appendCard({ id_column, target }, path) {
  async function append(file, options) {
    const done = await sendFile(`${path}/events`, file, options);
    const counts = `Added ${plural(done.n_added, "event")}, and set ${plural(done.n_labelled + done.n_corrected, "label")}.`;
    toast([counts, ...done.warnings].join(" "));
    refresh();
  }
  const lead = id_column && `A file with only ${quoted(id_column)} and ${quoted(target)} sets or corrects labels.`;
  return card("Add events or labels", lead, tableDropzone("Drop rows, or choose a file", append, UNKNOWN_IDS));
}

function eraseCard(stream, path) {
  const names = stream.columns.map(({ name }) => name).filter((name) => ![stream.time, stream.target].includes(name));
  const entity = fields({ column: { enum: names, default: names[0] }, value: { type: "string", isRequired: true } });
  async function erase() {
    const { column = names[0], value } = entity.read();
    if (!confirm(`Delete every event whose ${quoted(column)} is ${quoted(value)}?`)) return;
    const done = await send("DELETE", `${path}/events`, undefined, { column, value });
    toast([`Deleted ${plural(done.n_events, "event")}.`, ...done.warnings].join(" "));
    refresh();
  }
  return names.length > 0 && card("Forget an entity", "Datasets and models made earlier keep their own copies.",
    form("Delete its events", erase, entity.node));
}
