// Decision rules: in words, and as a form that lets the server choose the threshold.

import { list, send } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { number, percent, probability, when } from "../../lib/format.js";
import { refresh } from "../../lib/navigation.js";
import { button, form, toast } from "../../ui/actions.js";
import { card, folded } from "../../ui/blocks.js";
import { fields, labelled, select } from "../../ui/fields.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";

const MOST_DECISIONS = 50;

const needed = (title, maximum) => ({ title, type: "number", minimum: 0, maximum, isRequired: true });
const confidence = { type: "number", default: 0.95 };
const guarantee = (name) => ({
  label: `A guaranteed ${name}`,
  fields: { value: needed(`Least ${name}, 0 to 1`, 1), confidence },
  describe: (rule) => `a ${name} of ${percent(rule.value)}, with ${percent(rule.confidence)} confidence`,
});

const RULES = {
  f_beta: {
    label: "The best F-score",
    fields: { beta: { type: "number", default: 1, description: "How much more recall counts." } },
    describe: ({ beta }) => `the best F${number(beta)}`,
  },
  cost: {
    label: "The least cost",
    fields: { false_positive: needed("Cost of a false alarm"), false_negative: needed("Cost of a miss") },
    describe: () => "the least expected cost",
  },
  min_recall: guarantee("recall"),
  min_precision: guarantee("precision"),
  alert_rate: {
    label: "A share of rows to flag",
    fields: { value: needed("Share, 0 to 1", 1) },
    describe: ({ value }) => `flagging ${percent(value)} of the rows`,
  },
  g_mean: { label: "The best G-mean", fields: {}, describe: () => "the best G-mean" },
  threshold: {
    label: "An exact threshold",
    fields: { value: needed("Probability, 0 to 1", 1) },
    describe: () => "a fixed threshold",
  },
};

const PREVALENCE = {
  prevalence: {
    anyOf: [{ type: "number" }, { type: "object" }],
    unset: "as in training",
    description: "The rare share of live traffic.",
  },
};
const EVENT = {
  level: { type: "number", description: "The value to raise an alert on." },
  side: { enum: ["above", "below"], unset: "as now" },
  coverage: { type: "number", description: "The share of values that intervals hold." },
};

function inWords({ rule, threshold, ...decision }) {
  const how = RULES[rule].describe(decision);
  return threshold === null ? `${how} over all classes` : `${probability(threshold)}, ${how}`;
}

export function describeDecision({ decision }) {
  const traffic = decision.prevalence ? " Counts are reweighted to the given prevalence." : "";
  return `Saved: ${inWords(decision)}.${traffic}`;
}

export async function saveRule(model, rule) {
  const saved = await send("PUT", `v1/models/${model.id}/decision`, rule);
  toast(["Saved. Predictions now use this decision.", ...saved.warnings].join(" "));
  refresh();
}

export async function ruleCard(model) {
  const own = model.decision;
  // A bare imported model of values has neither intervals nor alerts to decide on.
  if (own.rule === "none") return null;
  const [, ...earlier] = await list(`models/${model.id}/decisions`, { limit: MOST_DECISIONS });
  const choices = Object.entries(RULES).map(([name, { label }]) => [name, label]);
  const choice = select(choices, own.rule, { id: "rule", onchange: show });
  const chooser = labelled("Rule", choice.node);
  const rest = fields({ ...PREVALENCE, ...(model.task === "regression" && EVENT) }, own);
  const holder = h("div", { class: "flat" });
  let inputs;

  function show() {
    inputs = fields(RULES[choice.read()].fields, choice.read() === own.rule ? own : {});
    fill(holder, [...inputs.node.children]);
  }

  show();
  rest.node.prepend(chooser, holder);
  return card("Or let a rule choose", "Nothing is retrained.",
    form("Save rule", () => saveRule(model, { rule: choice.read(), ...inputs.read(), ...rest.read() }), rest.node),
    earlier.length > 0 && folded("Earlier decisions", table([
      textColumn("Decision", ({ decision }) => inWords(decision)),
      numberColumn("Saved", (past) => when(past.created_at)),
      numberColumn("Undo", ({ decision: { threshold, ...rule } }) => button("Restore", () => saveRule(model, rule))),
    ], earlier, { pageSize: 5 })));
}
