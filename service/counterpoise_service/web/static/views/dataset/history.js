// History: asking for it in the form to train, and what a profile's trial says it would gain.

import { h } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { card, figures, muted } from "../../ui/blocks.js";
import { checkbox, fields } from "../../ui/fields.js";

const MAY_COME_BACK = ["id", "category", "integer"];

/** Reads as the request's `history`, or as undefined while it is off. */
export function historyInputs({ dataset, choice }, given) {
  const entities = dataset.columns
    .filter(({ name, type }) =>
      MAY_COME_BACK.includes(type) && name !== choice.target && !choice.ignore?.includes(name))
    .map(({ name }) => [name, checkbox(name, { checked: Boolean(given?.entities?.includes(name)) })]);
  const more = fields({
    label_delay: {
      type: "number",
      minimum: 0,
      unset: "labels are not used",
      description: "How long after a row its label is known; days for dates.",
    },
    windows: { unset: "chosen from the log", description: "How far to look back, as in [1, 7, 30]." },
  }, given);
  const details = h("div", { class: "stack", hidden: !given },
    muted("Tick the columns whose values come back, or none to have them found. " +
      "Such a model must be sent the rows since its training."),
    h("div", { role: "group", "aria-label": "Entities", class: "row" }, entities.map(([, box]) => box)),
    more.node);
  const toggle = checkbox("Learn from the history of each card, machine or patient", {
    checked: Boolean(given),
    onchange: ({ target }) => (details.hidden = !target.checked),
  });
  return {
    node: [h("div", {}, toggle), details],
    read() {
      if (details.hidden) return undefined;
      const ticked = entities.filter(([, box]) => box.querySelector("input").checked).map(([name]) => name);
      return { entities: ticked.length ? ticked : undefined, ...more.read() };
    },
  };
}

export function trialCard(trial, study) {
  if (!trial?.helps) return null;
  const given = JSON.stringify(trial.request);
  const metric = trial.metric === "r2" ? "R²" : "average precision";
  return card("What history would gain", `A quick model's ${metric} on rows that it did not learn from.`,
    figures([
      ["Without history", number(trial.without_history), "each row by itself"],
      ["With history", number(trial.with_history), "no labels are read"],
      trial.with_labels !== null && ["With labels too", number(trial.with_labels), "if each is known at once"],
    ].filter(Boolean)),
    study && h("a", { href: study.address("train", { given }) }, "Train with history"));
}
