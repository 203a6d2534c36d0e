// Decision rules: in words, and as a form that lets the server choose the threshold.

import { list, send } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { number, percent, probability, when } from "../../lib/format.js";
import { interval, metricName } from "../../lib/metrics.js";
import { refresh } from "../../lib/navigation.js";
import { button, form, toast } from "../../ui/actions.js";
import { card, figures, folded, muted } from "../../ui/blocks.js";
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

const price = (cost) => (cost.column
  ? `${number(cost.times)} × ${cost.column}${cost.plus ? ` + ${number(cost.plus)}` : ""}`
  : number(cost));

/** The entry of `RULES` that a decision belongs to. */
const formOf = ({ rule, false_positive: alarm, false_negative: miss }) =>
  (alarm?.column || miss?.column ? "cost_by_row" : rule);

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
  cost_by_row: {
    label: "The least cost, by each row's amount",
    fields: {
      false_positive: { ...needed("Cost of a false alarm"), anyOf: [{ type: "number" }, { type: "object" }] },
      column: { title: "Column at stake", type: "string", isRequired: true },
      times: { title: "Share of it that a miss loses", type: "number", default: 1 },
      plus: { title: "Fixed cost of a miss", type: "number", default: 0 },
    },
    toForm: ({ false_positive, false_negative: miss }) =>
      ({ false_positive, ...(miss.column ? miss : { times: 0, plus: miss, column: false_positive.column }) }),
    toRule: ({ false_positive, ...miss }) => ({ rule: "cost", false_positive, false_negative: miss }),
    describe: (rule) =>
      `the least expected cost, where a false alarm costs ${price(rule.false_positive)} and a miss ${price(rule.false_negative)}`,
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

function inWords({ threshold, ...decision }) {
  const how = RULES[formOf(decision)].describe(decision);
  if (formOf(decision) === "cost_by_row") return `each row's own threshold, for ${how}`;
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

/** What the saved decision cost and saved on the held-out rows, if it has prices. */
function money({ metrics }) {
  if (!metrics.money_saved) return null;
  if (metrics.money_saved.value == null) return muted(metrics.money_saved.reason);
  return [
    muted("On the held-out rows, with 95% intervals:"),
    figures(["cost", "money_saved", "money_saved_over_threshold"].map((name) =>
      [metricName(name), number(metrics[name].value), interval(name, metrics[name])]), "plain"),
  ];
}

export async function ruleCard(model) {
  const own = model.decision;
  // A bare imported model of values has neither intervals nor alerts to decide on.
  if (own.rule === "none") return null;
  const [, ...earlier] = await list(`models/${model.id}/decisions`, { limit: MOST_DECISIONS });
  const choices = Object.entries(RULES).map(([name, { label }]) => [name, label]);
  const choice = select(choices, formOf(own), { id: "rule", onchange: show });
  const chooser = labelled("Rule", choice.node);
  const rest = fields({ ...PREVALENCE, ...(model.task === "regression" && EVENT) }, own);
  const holder = h("div", { class: "flat" });
  let inputs;

  function show() {
    const { fields: asked, toForm = (rule) => rule } = RULES[choice.read()];
    inputs = fields(asked, choice.read() === formOf(own) ? toForm(own) : {});
    fill(holder, [...inputs.node.children]);
  }

  function chosen() {
    const { toRule = (typed) => ({ rule: choice.read(), ...typed }) } = RULES[choice.read()];
    return { ...toRule(inputs.read()), ...rest.read() };
  }

  show();
  rest.node.prepend(chooser, holder);
  return card("Or let a rule choose", "Nothing is retrained.",
    form("Save rule", () => saveRule(model, chosen()), rest.node),
    money(model),
    earlier.length > 0 && folded("Earlier decisions", table([
      textColumn("Decision", ({ decision }) => inWords(decision)),
      numberColumn("Saved", (past) => when(past.created_at)),
      numberColumn("Undo", ({ decision: { threshold, ...rule } }) => button("Restore", () => saveRule(model, rule))),
    ], earlier, { pageSize: 5 })));
}
