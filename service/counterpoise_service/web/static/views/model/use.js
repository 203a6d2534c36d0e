// A row to try, the same row as a curl line, and a file to score.

import { get, hasKey, nullOn, rowsOf, send } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { number, quoted } from "../../lib/format.js";
import { startJobOnUpload } from "../../lib/jobs.js";
import { button, form, toast } from "../../ui/actions.js";
import { card, columns, empty, folded, muted, problem, row, warnings } from "../../ui/blocks.js";
import { chartsDrawn } from "../../ui/chart.js";
import { tableDropzone } from "../../ui/dropzone.js";
import { uploadAsTrained } from "../dataset/uploads.js";
import { answerOf, reasons } from "./answer.js";
import { reference } from "./list.js";
import { rowInputs } from "./row.js";
import { selectionInputs } from "./selection.js";

// Enough of the dataset to hold some rare rows, and little enough to load at once.
const EXAMPLE_CELLS = 30_000;
const PAUSE_MS = 300;

export async function useTab(model) {
  const path = `v1/models/${model.id}`;
  const [inputs, examples] = await Promise.all([get(`${path}/columns`), exampleRows(model)]);
  const tried = rowInputs(inputs.columns, model);
  const answer = h("div", { class: "stack", "aria-live": "polite" }, empty("Fill in a row, and predict."));
  const [command, truth] = [h("code"), h("span", { class: "muted" })];
  const showCommand = () => fill(command, curlLine(model, tried.read()));

  let [timer, latest] = [undefined, 0];

  /** The answer comes before its reasons, which can take seconds. Only the newest row's are shown. */
  async function predict() {
    clearTimeout(timer);
    const [turn, rows] = [++latest, [tried.read()]];
    const why = h("div", { class: "stack", "aria-busy": "true" }, muted("Finding the reasons…"));
    answer.ariaBusy = "true";
    const prediction = await show(answer, turn, send("POST", `${path}/predict`, { rows }),
      (found) => [answerOf(model, found), warnings(found.warnings), why]);
    if (!prediction) return;
    const label = model.classes.length > 2 ? prediction.labels[0] : undefined;
    await show(why, turn, send("POST", `${path}/explain`, { rows, label }), reasons);
  }

  /** Returns the reply, if it came and was shown. */
  async function show(place, turn, reply, view) {
    const [nodes, found] = await reply.then((found) => [view(found), found], (error) => [problem(error)]);
    await chartsDrawn();
    if (turn !== latest) return null;
    fill(place, nodes).ariaBusy = "false";
    return found;
  }

  function load(example) {
    const value = example[model.target];
    tried.write(example);
    const format = model.task === "regression" ? number : quoted;
    fill(truth, value != null && `In the dataset it is ${format(value)}.`);
    showCommand();
  }

  const picker = (label, rows) => rows.length > 0 && button(label, () => {
    load(rows[Math.floor(Math.random() * rows.length)]);
    return predict();
  });
  const trial = form("Predict", predict, tried.node);
  trial.addEventListener("input", () => {
    fill(truth);
    showCommand();
    latest++;
    answer.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(predict, PAUSE_MS);
  });
  const rare = examples.filter((example) => isRare(model, example[model.target]));
  fill(trial.lastChild, [...trial.lastChild.children], picker("A rare row", rare), picker("Any row", examples), truth);
  showCommand();
  if (examples.length) {
    load(rare[0] ?? examples[0]);
    predict();
  }
  return [
    columns(card("Try a row", "An empty field is a missing value.", trial), card("Answer", null, answer)),
    columns(fileCard(model, inputs.columns), commandCard(command)),
  ];
}

async function exampleRows({ dataset_id: id }) {
  const dataset = id && await get(`v1/datasets/${id}`).catch(nullOn(404));
  return dataset ? rowsOf(id, 0, Math.ceil(EXAMPLE_CELLS / dataset.columns.length)) : [];
}

function isRare({ task, positive, decision: { side, level } }, value) {
  if (task === "classification") return value === positive;
  return value != null && (side === "below" ? value <= level : value >= level);
}

const inShell = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function curlLine(model, values) {
  const url = new URL(`v1/models/${reference(model)}/predict`, location.href);
  return [
    `curl ${inShell(url.href)}`,
    hasKey() && '-H "Authorization: Bearer $COUNTERPOISE_API_KEY"',
    `--json ${inShell(JSON.stringify({ rows: [values] }))}`,
  ].filter(Boolean).join(" \\\n  ");
}

function commandCard(command) {
  async function copy() {
    getSelection().selectAllChildren(command);
    // Browsers offer the clipboard only over HTTPS and on localhost.
    await navigator.clipboard?.writeText(command.textContent);
    toast(navigator.clipboard ? "Copied." : "Selected. Copy it with your keyboard.");
  }
  return card("Call it", "The row above, from a shell.", h("pre", { tabindex: 0 }, command), row(button("Copy", copy)));
}

function fileCard(model, inputs) {
  const selection = selectionInputs();

  async function score(file, options) {
    const chosen = selection.read();
    const dataset = await uploadAsTrained(file, options, inputs);
    const keep = dataset.columns.map(({ name }) => name);
    await startJobOnUpload("batches", { dataset_id: dataset.id, model: model.id, keep, ...chosen });
  }
  return card("Score a file", "You get its rows back, with the answers added.",
    tableDropzone("Drop a file to score, or choose one", score),
    folded("Reasons and top rows", selection.node));
}
