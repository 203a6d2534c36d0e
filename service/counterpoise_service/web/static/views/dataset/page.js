// The frame around a dataset: its target, its steps, and the results of earlier work on it.
// A step has a `label` and a `form`; one that stores results also a `collection` and `result`.
// It needs a target, unless it says `needsTarget = false`.

import { get, list, nullOn } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, csvName, plural, when } from "../../lib/format.js";
import { address, currentPlace, refresh } from "../../lib/navigation.js";
import { deleteButton, downloadButton, toast } from "../../ui/actions.js";
import { card, empty, heading, link, problem, tabs, warnings } from "../../ui/blocks.js";
import { labelled, select } from "../../ui/fields.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";
import * as columns from "./columns.js";
import * as compare from "./compare.js";
import * as label from "./label.js";
import * as outliers from "./outliers.js";
import * as profile from "./profile.js";
import * as resample from "./resample.js";
import * as stream from "./stream.js";
import { choiceIn, choiceOf, openStudy } from "./study.js";
import * as train from "./train.js";

const STEPS = new Map(Object.entries({ columns, profile, resample, train, compare, outliers, label, stream }));
const TASKS = [["classification", "Classification: classes"], ["regression", "Regression: a number"]];

export const RESULT_COLLECTIONS = [...STEPS.values()].flatMap((step) => step.collection ?? []);

export async function datasetView({ id, tab, query }) {
  const name = STEPS.has(tab) ? tab : "columns";
  const step = STEPS.get(name);
  const [study, earlier] = await Promise.all([openStudy(id, choiceIn(query)), resultsOf(step, id)]);
  if (!study.target && step !== columns && needsTarget(step)) {
    return framed(study, name, !study.refusal && empty("Choose a target first."), earlierCard(step, earlier));
  }
  const isCurrent = ({ created_at }) => !(new Date(created_at) < new Date(study.dataset.retyped_at));
  const standing = earlier.filter(isCurrent).find(({ request }) => step.isSettledBy?.(request, study));
  if (standing) location.replace(address(`${step.collection}/${standing.id}`, study.choice));
  const given = JSON.parse(query.get("given") ?? "{}");
  return framed(study, name, await step.form(study, given), earlierCard(step, earlier));
}

export async function resultView({ collection, id, query }) {
  const [name, step] = [...STEPS].find(([, step]) => step.collection === collection);
  const result = await get(`v1/${collection}/${id}`);
  const choice = query.has("target") ? choiceIn(query) : choiceOf(result.request);
  const [study, earlier] = await Promise.all([
    openStudy(result.source_id, choice).catch(nullOn(404)),
    resultsOf(step, result.source_id),
  ]);
  const shown = [warnings(result.warnings), await step.result(result, study)];
  if (!study) return [heading(step.label, "Its dataset has been deleted."), shown];
  const again = (study.target || !needsTarget(step)) && !step.isSettledBy && await step.form(study, result.request);
  return framed(study, name, shown, again, earlierCard(step, earlier.filter((other) => other.id !== id)));
}

const needsTarget = (step) => step.needsTarget ?? true;

const resultsOf = (step, id) => (step.collection ? list(step.collection, { source_id: id }) : []);

function framed(study, name, ...content) {
  const { id, name: title, n_rows, columns } = study.dataset;
  const path = `v1/datasets/${id}`;
  const steps = () => tabs([...STEPS].map(([key, step]) => [key, step.label, study.address(key)]), name);
  let nav = steps();
  // A step may change the choice without drawing the page again.
  study.remember = () => {
    history.replaceState(null, "", study.address(name));
    nav.replaceWith((nav = steps()));
  };
  return [
    heading(title, `${plural(n_rows, "row")} · ${plural(columns.length, "column")}`,
      downloadButton("Download CSV", `${path}/rows`, csvName(title)),
      deleteButton(path, `Delete the dataset “${title}”? Its models are kept.`)),
    targetBar(study, name),
    study.refusal && needsTarget(STEPS.get(name)) && problem(study.refusal),
    nav,
    content,
  ];
}

function targetBar(study, step) {
  const { dataset, choice, target } = study;

  function chooser(id, title, choices, chosen, changes) {
    const { node, read } = select(choices, chosen, {
      id,
      onchange() {
        const changed = changes(read());
        const next = study.address(step, changed);
        study.save(changed).catch((error) => toast(error.message, "failed"));
        // Leaving a result is a step to go back from, but trying out targets is not.
        if (next === location.hash) refresh();
        else if (currentPlace().collection === "datasets") location.replace(next);
        else location.assign(next);
      },
    });
    return labelled(title, node);
  }

  const names = dataset.columns.map(({ name }) => [name, name]);
  const classes = target?.classes.map((label, at) => [String(label), `${label} (${count(target.counts[at])})`]);
  return h("div", { class: "card fields" },
    chooser("target", "Target", [[undefined, "Choose the column to predict"], ...names], choice.target,
      (name) => ({ target: name, task: null, positive: null })),
    choice.target !== undefined &&
      chooser("task", "Task", TASKS, choice.task ?? target?.task, (task) => ({ task, positive: null })),
    classes?.length > 0 &&
      chooser("positive", "Class of interest", classes, choice.positive ?? String(target.positive),
        (positive) => ({ positive })));
}

const earlierCard = (step, results) =>
  results.length > 0 && card("Earlier results", null, table([
    textColumn("Result", ({ id, request }) => link(`${step.collection}/${id}`, step.describe(request))),
    textColumn("Target", ({ request }) => request.target),
    numberColumn("Made", (result) => when(result.created_at)),
  ], results, { pageSize: 5 }));
