import { list } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { number, pipelineName, plural, signed } from "../../lib/format.js";
import { metricFormat, metricName, metricSchema } from "../../lib/metrics.js";
import { button, form as actionForm } from "../../ui/actions.js";
import { card, columns, folded, row } from "../../ui/blocks.js";
import { bars } from "../../ui/chart.js";
import { checkbox, fields } from "../../ui/fields.js";
import { catalogue, pipelinePicker } from "../../ui/methods.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";

export const label = "Compare";
export const collection = "comparisons";

export const describe = ({ pipelines }) =>
  pipelines.map((each) => each.name ?? pipelineName(each)).join(", ");

export async function form(study, given) {
  const { dataset, choice, target: { task } } = study;
  const [methods, datasets] = await Promise.all([catalogue(task), list("datasets", { limit: 200 })]);
  const usual = [{}, { resampler: { name: task === "regression" ? "smogn" : "smote" } }];
  const pipelines = pipelineList(methods, task, given.pipelines ?? usual);
  const { repeats = 1, folds } = given.protocol ?? {};
  const column = (description) => ({ enum: dataset.columns.map(({ name }) => name), description });
  const options = fields({
    metric: metricSchema(task, task === "regression" ? "sera" : undefined),
    protocol: { title: "Repeats and folds", type: "string", default: "5x2" },
    group: column("Its rows are tested together."),
    time: column("Rows are tested by fits on earlier rows only."),
    weight: column("How much each row counts."),
    validation: { enum: ["auto", "shuffled"], default: "auto", description: "Auto finds a time order or subjects." },
  }, { ...given, protocol: folds ? `${repeats}x${folds}` : given.protocol });
  // Scores on resampled rows would flatter every pipeline.
  const others = datasets
    .filter(({ id, origin }) => id !== dataset.id && origin === "upload")
    .filter(({ columns }) => columns.some(({ name }) => name === choice.target))
    .map(({ id, name }) => checkbox(name, { value: id, checked: given.dataset_ids?.includes(id) }));
  const start = () => study.start(collection, {
    dataset_ids: [dataset.id, ...others.filter(({ control }) => control.checked).map(({ control }) => control.value)],
    ...choice,
    ...options.read(),
    pipelines: pipelines.read(),
  });
  return card("Compare pipelines", "All run on the same folds, and their differences are tested.",
    actionForm("Compare", start, pipelines.node, options.node,
      others.length > 0 && folded("Also on other datasets with this target", others)));
}

function pipelineList(methods, task, pipelines) {
  const pickers = new Set();
  const listed = h("div", { class: "stack" });

  function add(pipeline) {
    const picker = pipelinePicker(methods, task, pipeline);
    const remove = button("Remove", () => {
      pickers.delete(picker);
      item.remove();
    });
    const item = listed.appendChild(h("div", { class: "entrant" }, picker.node, remove));
    pickers.add(picker);
  }

  pipelines.forEach(add);
  return {
    node: [listed, row(button("Add a pipeline", () => add({})))],
    read: () => [...pickers].map((picker) => picker.read()),
  };
}

export function result({ verdict, metric, ranks, means, tests, scores, datasets, seconds, protocol, validation }) {
  const format = metricFormat(metric);
  const names = Object.keys(ranks).sort((a, b) => ranks[a] - ranks[b]);
  const scoreOn = (dataset, name) => {
    const { value, reason } = scores.find((score) => score.dataset === dataset && score.pipeline === name);
    return twoLines(format(value), reason);
  };
  const holdouts = Object.values(validation ?? {});
  const isInTime = holdouts.length > 0 && holdouts.every(({ scheme }) => scheme === "time");
  const folds = isInTime ? "Periods of time" : `${protocol.repeats} × ${protocol.folds} folds`;
  const how = [`${folds} on ${plural(datasets.length, "dataset")}.`, ...new Set(holdouts.map(({ reason }) => reason))].join(" ");
  return [
    card("Verdict", how, h("p", { class: "verdict" }, verdict.replace(` in ${metric} `, ` in “${metricName(metric)}” `))),
    columns(
      card(metricName(metric), "The mean, with the best ranked first.",
        bars(names.map((name) => ({ name, value: means[name], text: format(means[name]) })))),
      card("Seconds", "To fit and predict.",
        bars(names.map((name) => ({ name, value: seconds[name], text: number(seconds[name]), colour: "rest" }))))),
    tests.length > 0 && card("Pairs", "The p-values are corrected for the number of pairs.", table([
      textColumn("Better ranked", (test) => test.first),
      textColumn("Against", (test) => test.second),
      numberColumn("Wins, ties, losses", ({ wins, ties, losses }) => `${wins}, ${ties}, ${losses}`),
      numberColumn("Difference", (test) => signed(test.difference, format)),
      numberColumn("p", (test) => number(test.p_holm)),
      textColumn("Significant", (test) => (test.winner ? "yes" : "no")),
    ], tests)),
    datasets.length > 1 && card("By dataset", null, table([
      textColumn("Dataset", (dataset) => dataset),
      ...names.map((name) => numberColumn(name, (dataset) => scoreOn(dataset, name))),
    ], datasets)),
  ];
}
