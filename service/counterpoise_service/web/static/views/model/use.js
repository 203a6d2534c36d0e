// A row to try, the same row as a curl line, and a file to score.

import { bars, signedBars } from "../../charts/bars.js";
import { get, hasKey, nullOn, rowsOf, send, upload } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { classKey, largestFirst, number, percent, signed } from "../../lib/format.js";
import { startJob } from "../../lib/jobs.js";
import { button, form, toast } from "../../ui/actions.js";
import { card, columns, empty, figures, muted, row, warnings } from "../../ui/blocks.js";
import { dropzone } from "../../ui/dropzone.js";
import { reference } from "./list.js";
import { sides } from "./points.js";
import { rowInputs } from "./row.js";

export async function useTab(model) {
  const path = `v1/models/${model.id}`;
  const [inputs, dataset] = await Promise.all([
    get(`${path}/columns`),
    model.dataset_id && get(`v1/datasets/${model.dataset_id}`).catch(nullOn(404)),
  ]);
  const tried = rowInputs(inputs.columns, model.importance);
  const answer = h("div", { class: "stack", "aria-live": "polite" }, empty("Fill in a row, and predict."));
  const command = h("code");
  const showCommand = () => fill(command, curlLine(model, tried.read()));

  async function predict() {
    const body = { rows: [tried.read()] };
    const [prediction, explanation] = await Promise.all(
      ["predict", "explain"].map((route) => send("POST", `${path}/${route}`, body)),
    ).catch((error) => {
      fill(answer, empty("This row has no answer."));
      throw error;
    });
    fill(answer, answerOf(model, prediction), warnings(prediction.warnings), reasons(explanation));
  }

  async function loadRow(offset) {
    tried.write((await rowsOf(dataset.id, offset, 1))[0]);
    showCommand();
  }

  const trial = form("Predict", predict, tried.node);
  trial.addEventListener("input", showCommand);
  showCommand();
  if (dataset) {
    await loadRow(0);
    trial.lastChild.append(button("Another row", async () => {
      await loadRow(Math.floor(Math.random() * dataset.n_rows));
      trial.requestSubmit();
    }));
    // A row that the model refuses is reported when the user asks, not on arrival.
    predict().catch(() => {});
  }
  return [
    columns(card("Try a row", "An empty field is a gap.", trial), card("Answer", null, answer)),
    columns(fileCard(model, inputs.columns), commandCard(command)),
  ];
}

function answerOf(model, answer) {
  if (model.task === "regression") {
    return figures([
      [model.target, number(answer.values[0]), `${number(answer.low[0])} to ${number(answer.high[0])}`],
      [`Chance of ${sides(model)[0]}`, percent(answer.probability[0]), answer.alerts[0] ? "alert" : "no alert"],
    ], "plain large");
  }
  const chances = Object.fromEntries(Object.entries(answer.probabilities).map(([key, [p]]) => [key, p]));
  const positive = classKey(model.positive, chances);
  return [
    figures([
      [model.target, String(answer.labels[0])],
      [`Chance of “${model.positive}”`, percent(chances[positive]),
        answer.threshold !== null && `flagged from ${percent(answer.threshold)}`],
    ], "plain large"),
    model.classes.length > 2 && bars(largestFirst(chances).map(([name, value]) => ({
      name, value, text: percent(value), kind: name === positive ? "rare-class" : "common",
    })), { most: 1, shown: 5 }),
  ];
}

const reasons = ({ label, rows: [{ contributions }] }) => [
  muted(label === null ? "What each column adds to the value:" : `What each column adds to the log-odds of “${label}”:`),
  signedBars(largestFirst(contributions).map(([name, value]) => ({ name, value, text: signed(value) }))),
];

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function curlLine(model, values) {
  const url = new URL(`v1/models/${reference(model)}/predict`, location.href);
  return [
    `curl ${quoted(url.href)}`,
    hasKey() && '-H "Authorization: Bearer $COUNTERPOISE_API_KEY"',
    `--json ${quoted(JSON.stringify({ rows: [values] }))}`,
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
  // A file is read as the training table was, whatever its own cells suggest.
  const named = inputs.filter(({ type }) => type === "category" || type === "text");
  const options = {
    types: JSON.stringify(Object.fromEntries(named.map(({ name, type }) => [name, type]))),
    day_first: inputs.find((column) => column.day_first != null)?.day_first,
  };

  async function score(file) {
    const dataset = await upload(file, options);
    const keep = dataset.columns.map(({ name }) => name);
    await startJob("batches", { dataset_id: dataset.id, model: model.id, keep });
  }
  return card("Score a file", "You get its rows back, with the answers added.",
    dropzone("Drop a file to score, or choose one", score));
}
