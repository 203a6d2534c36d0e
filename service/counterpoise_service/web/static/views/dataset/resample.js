import { classBars, classOrder } from "../../charts/bars.js";
import { histogram } from "../../charts/histogram.js";
import { projection } from "../../charts/projection.js";
import { classKey, plural, settings, sum } from "../../lib/format.js";
import { downloadButton, form as actionForm } from "../../ui/actions.js";
import { card, columns, link, row } from "../../ui/blocks.js";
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

export function result(resampling) {
  const { before, after, dataset_id, request } = resampling;
  const names = resampling.histogram ? ["ordinary", "rare"] : classOrder(before);
  const most = Math.max(...Object.values(before), ...Object.values(after));
  const picture = resampling.histogram ? valuesPicture : rowsPicture;
  const side = (title, name) =>
    card(title, plural(sum(Object.values(resampling[name])), "row"),
      classBars(names, resampling[name], (key) => key !== names[0], most),
      picture(resampling, name, names));
  return [
    columns(side("Before", "before"), side(`After ${describe(request)}`, "after")),
    row(
      downloadButton("Download the new rows", `v1/datasets/${dataset_id}/rows`, "resampled.csv"),
      link(`datasets/${dataset_id}`, "Open them as a dataset")),
  ];
}

const valuesPicture = ({ histogram: bins, request }, side) =>
  histogram(request.target, bins, bins[side], Math.max(...bins.before, ...bins.after));

function rowsPicture({ projection: pictures, before }, side, [commonest, ...others]) {
  if (!pictures) return null;
  const isNew = (point) => ["copy", "synthetic"].includes(point.origin);
  const groups = [
    { kind: "rest", name: commonest, holds: () => true },
    { kind: "new", name: "new rows", holds: isNew },
    {
      kind: "rare-class",
      name: others.length === 1 ? others[0] : "rarer classes",
      holds: (point) => classKey(point.label, before) !== commonest && !isNew(point),
    },
  ];
  return projection(pictures[side], groups, [...pictures.before.points, ...pictures.after.points]);
}
