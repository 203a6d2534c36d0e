import { blobOf, list, sendFile } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, percent, when, words } from "../lib/format.js";
import { go } from "../lib/navigation.js";
import { button } from "../ui/actions.js";
import { badge, card, columns, empty, folded, heading, link } from "../ui/blocks.js";
import { dropzone, tableDropzone } from "../ui/dropzone.js";
import { numberColumn, table, textColumn } from "../ui/table.js";
import { uploadTable } from "./dataset/uploads.js";
import { modelsTable } from "./model/list.js";
import { streamsTable } from "./stream/list.js";

const MOST_DATASETS = 200;

export async function homeView() {
  const [samples, models, datasets, streams, jobs] = await Promise.all([
    list("samples"),
    list("models"),
    list("datasets", { limit: MOST_DATASETS }),
    list("streams"),
    unfinishedJobs(),
  ]);
  return [
    heading("Find the rare rows",
      "See why a table is hard, train a model for it, and choose where to draw the line."),
    columns(uploadCard(), samplesCard(samples)),
    jobs.length > 0 && card("In progress", null, jobsTable(jobs)),
    card("Models", null, models.length ? modelsTable(models) : empty("No models yet."), importer()),
    streams.length > 0 && card("Streams", null, streamsTable(streams)),
    card("Datasets", datasets.length === MOST_DATASETS && `The newest ${MOST_DATASETS}.`,
      datasets.length ? datasetsTable(datasets) : empty("No datasets yet.")),
  ];
}

/** Queued ones are read first, so that one that starts meanwhile is not missed. */
async function unfinishedJobs() {
  const queued = await list("jobs", { status: "queued" });
  const running = await list("jobs", { status: "running" });
  return [...running, ...queued.filter((job) => !running.some(({ id }) => id === job.id))];
}

function uploadCard() {
  const open = async (file, options) => go(`datasets/${(await uploadTable(file, options)).id}`);
  return card("Start with your table", null, tableDropzone("Drop a file here, or choose one", open));
}

function samplesCard(samples) {
  async function open({ name, target }) {
    const file = new File([await blobOf(`v1/samples/${name}`)], `${name}.csv`);
    go(`datasets/${(await uploadTable(file, {})).id}`, { target });
  }
  return card("Or try a generated sample", null, samples.map((sample) =>
    button([h("strong", {}, words(sample.name)), h("span", { class: "muted" }, sample.summary)], () => open(sample),
      { class: "sample" })));
}

function importer() {
  const open = async (file) => go(`models/${(await sendFile("v1/models/import", file)).id}`);
  return folded("Import a model", dropzone("Drop a model here, or choose one", open, "A file that Export saved"));
}

const jobsTable = (jobs) => table([
  textColumn("Job", (job) => link(`jobs/${job.id}`, words(job.kind))),
  textColumn("Status", (job) => job.message || words(job.status)),
  numberColumn("Done", (job) => percent(job.progress)),
], jobs);

const datasetsTable = (datasets) => table([
  textColumn("Name", (d) => [link(`datasets/${d.id}`, d.name), d.origin !== "upload" && badge(d.origin)]),
  numberColumn("Rows", (d) => count(d.n_rows)),
  numberColumn("Columns", (d) => count(d.columns.length)),
  numberColumn("Stored", (d) => when(d.created_at)),
], datasets, { pageSize: 10, textOf: ({ name }) => name });
