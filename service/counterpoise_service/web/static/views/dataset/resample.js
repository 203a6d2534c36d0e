import { classBars } from "../../charts/bars.js";
import { projection } from "../../charts/projection.js";
import { h } from "../../lib/dom.js";
import { classKey, largestFirst, plural, settings, sum } from "../../lib/format.js";
import { address } from "../../lib/navigation.js";
import { downloadButton, form as actionForm } from "../../ui/actions.js";
import { card, columns, row } from "../../ui/blocks.js";
import { catalogue, methodPicker } from "../../ui/methods.js";

export const label = "Resample";
export const collection = "resamplings";

export const describe = ({ resampler: { name, params } }) =>
  settings(params) ? `${name} (${settings(params)})` : name;

export async function form(study, given) {
  const { target, ignore } = study.choice;
  const { task } = study.target;
  const hasClasses = task === "classification";
  const usual = { name: hasClasses ? "smote" : "smogn" };
  const resampler = methodPicker("Resampler", await catalogue(task), "resampler", given.resampler ?? usual);
  const start = () => study.start(collection, {
    dataset_id: study.dataset.id, target, task, ignore, resampler: resampler.read(), projection: hasClasses,
  });
  return card("Resample", "See what a resampler does to the rows. Training needs no such step: it resamples inside each fold.",
    actionForm("Resample", start, resampler.node));
}

export function result({ before, after, projection: pictures, dataset_id, request }) {
  const [[commonest], ...others] = largestFirst(before);
  const isRare = (point) => classKey(point.label, before) !== commonest;
  const isNew = (point) => ["copy", "synthetic"].includes(point.origin);
  const groups = [
    { kind: "rest", name: commonest, holds: () => true },
    { kind: "new", name: "new rows", holds: isNew },
    {
      kind: "rare-class",
      name: others.length === 1 ? others[0][0] : "rarer classes",
      holds: (point) => isRare(point) && !isNew(point),
    },
  ];
  const most = Math.max(...Object.values(before), ...Object.values(after));
  const side = (title, counts, picture) =>
    card(title, plural(sum(Object.values(counts)), "row"),
      classBars(counts, (key) => key !== commonest, { sizes: before, most }),
      picture && projection(picture, groups, [...pictures.before.points, ...pictures.after.points]));
  return [
    columns(
      side("Before", before, pictures?.before),
      side(`After ${describe(request)}`, after, pictures?.after)),
    row(
      downloadButton("Download the new rows", `v1/datasets/${dataset_id}/rows`, `${request.resampler.name}.csv`),
      h("a", { href: address(`datasets/${dataset_id}`) }, "Open them as a dataset")),
  ];
}
