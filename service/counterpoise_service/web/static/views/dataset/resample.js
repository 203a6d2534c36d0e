import { classKey, csvName, largestFirst, plural, settings, sum } from "../../lib/format.js";
import { downloadButton, form as actionForm } from "../../ui/actions.js";
import { card, columns, link, row } from "../../ui/blocks.js";
import { charts } from "../../ui/chart.js";
import { catalogue, methodPicker } from "../../ui/methods.js";

export const label = "Resample";
export const collection = "resamplings";

export function describe({ resampler }) {
  const { name = "the default resampler", params } = resampler ?? {};
  return settings(params) ? `${name} (${settings(params)})` : name;
}

export async function form(study, given) {
  const { target, ignore } = study.choice;
  const { task } = study.target;
  const hasClasses = task === "classification";
  const usual = { name: hasClasses ? "smote" : "smogn" };
  const resampler = methodPicker("Resampler", await catalogue(task), "resampler", given.resampler ?? usual);
  const start = () => study.start(collection, {
    dataset_id: study.dataset.id, target, task, ignore, resampler: resampler.read(), projection: hasClasses,
  });
  return card("Resample",
    "See what a resampler does to the rows. Training needs no such step: it resamples inside each fold.",
    actionForm("Resample", start, resampler.node));
}

export function result(resampling, study) {
  const { before, after, dataset_id, request } = resampling;
  const [classes, pictures] = [charts("resampled_classes", { before, after }, 2), picturesOf(resampling)];
  const side = (title, counts, at) => card(title, plural(sum(Object.values(counts)), "row"), classes[at], pictures[at]);
  return [
    columns(side("Before", before, 0), side(`After ${describe(request)}`, after, 1)),
    row(
      downloadButton("Download the new rows", `v1/datasets/${dataset_id}/rows`, csvName(`${study?.dataset.name ?? "rows"} (${request.resampler?.name ?? "resampled"})`)),
      link(`datasets/${dataset_id}`, "Open them as a dataset")),
  ];
}

function picturesOf({ histogram: bins, projection: pictures, before, request }) {
  if (bins) return charts("resampled_values", { target: request.target, bins }, 2);
  if (!pictures) return [];
  const [[key]] = largestFirst(before);
  const { label: commonest } = pictures.before.points.find((point) => classKey(point.label, before) === key);
  return charts("resampled_rows", { pictures, commonest }, 2);
}
