// Judge the model on a file that holds the true answers.

import { get, list } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { plural, quoted, when } from "../../lib/format.js";
import { startJob } from "../../lib/jobs.js";
import { form } from "../../ui/actions.js";
import { card, link } from "../../ui/blocks.js";
import { tableDropzone } from "../../ui/dropzone.js";
import { checkbox, fields, labelled, select } from "../../ui/fields.js";
import { table, textColumn } from "../../ui/table.js";
import { uploadAsTrained } from "../dataset/uploads.js";
import { reference } from "./list.js";

export async function testTab(model) {
  const [earlier, models] = await Promise.all([list(`models/${model.id}/evaluations`), list("models")]);
  const others = models.filter(({ id, target, task }) => id !== model.id && target === model.target && task === model.task);
  const next = h("div", { class: "outcome" });

  async function take(file, options) {
    const { columns } = await get(`v1/models/${model.id}/columns`);
    fill(next, testForm(model, await uploadAsTrained(file, options, columns), others));
  }
  return [
    card("Test on a file", `It needs the column ${quoted(model.target)}, and rows that the model has not learnt from.`,
      tableDropzone("Drop a test file, or choose one", take), next),
    earlier.length > 0 && card("Earlier tests", null, table([
      textColumn("When", ({ id, created_at }) => link(`evaluations/${id}`, when(created_at))),
      textColumn("Models", ({ request }) => plural(request.models.length, "model")),
      textColumn("Segments", ({ request }) => request.by?.join(", ")),
    ], earlier)),
  ];
}

function testForm(model, dataset, others) {
  const names = dataset.columns.map(({ name }) => name).filter((name) => name !== model.target);
  const ticks = h("div", { class: "row" }, names.map((name) => checkbox(name, { value: name })));
  const baseline = select([[null, "none"], ...others.map((other) => [other.id, reference(other)])], null);
  const top = fields({
    n: { title: "Room for", type: "integer", minimum: 1, unset: "all rows", description: "Adds precision and recall at so many rows." },
    per: { title: "In each", enum: names, unset: "the whole file" },
  });
  const start = () => startJob("evaluations", {
    dataset_id: dataset.id,
    models: [baseline.read(), model.id].filter(Boolean),
    by: [...ticks.querySelectorAll(":checked")].map(({ value }) => value),
    top: top.read().n && top.read(),
  });
  return form("Test", start,
    h("p", {}, `${dataset.name} has ${plural(dataset.n_rows, "row")}. Tick the columns whose segments you want to see.`),
    ticks,
    top.node,
    others.length > 0 && labelled("Compare with", baseline.node));
}
