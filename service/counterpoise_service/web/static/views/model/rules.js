// Decision rules: in words, and as a form that lets the server choose the threshold.

import { list, send } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { number, percent, precise, probability, when } from "../../lib/format.js";
import { interval, metricName } from "../../lib/metrics.js";
import { refresh } from "../../lib/navigation.js";
import { button, form, toast } from "../../ui/actions.js";
import { card, figures, folded, muted, worded } from "../../ui/blocks.js";
import { fields, labelled, select } from "../../ui/fields.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";
import { preview } from "./preview.js";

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
    description: "From 0 to 1, if live traffic has another.",
  },
};
const EVENT = {
  level: { type: "number", description: "The value to raise an alert on." },
  side: { enum: ["above", "below"], unset: "as now" },
  coverage: { type: "number", description: "The share of values that intervals hold." },
};

/** A decision, or a rule that has come to no threshold yet. */
export function inWords({ threshold, level, side, prevalence, ...decision }) {
  const kind = formOf(decision);
  if (!RULES[kind]) return "no decision";
  const how = [
    RULES[kind].describe(decision),
    level != null && `on values of ${precise(level)} or ${side ?? "above"}`,
    typeof prevalence === "number" && `at a rare share of ${percent(prevalence)}`,
  ].filter(Boolean).join(", ");
  if (threshold === undefined) return how;
  if (kind === "cost_by_row") return `each row's own threshold, for ${how}`;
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

/** A version's decisions, newest first. */
export const decisionsOf = (model) => list(`models/${model.id}/decisions`, { limit: MOST_DECISIONS });

/** A choice of rule with its own fields, starting from `own`. The cost rule reads `prices`. */
export function rulePicker(own, prices, { title = "Rule", without, showsPrices } = {}) {
  const choices = Object.entries(RULES).filter(([name]) => name !== without).map(([name, { label }]) => [name, label]);
  const choice = select(choices, formOf(own), { id: "rule", onchange: show });
  const holder = h("div", { class: "flat" });
  let inputs;

  function show() {
    const name = choice.read();
    if (name === "cost") {
      inputs = { read: prices.checked };
      if (showsPrices) prices.node.className = "flat";
      fill(holder, showsPrices ? prices.node : muted("With the costs above."));
    } else {
      const { fields: asked, toForm = (rule) => rule } = RULES[name];
      inputs = fields(asked, name === formOf(own) ? toForm(own) : {});
      fill(holder, [...inputs.node.children]);
    }
  }

  function chosen() {
    const { toRule = (typed) => ({ rule: choice.read(), ...typed }) } = RULES[choice.read()];
    return toRule(inputs.read());
  }

  show();
  return {
    nodes: [labelled(title, choice.node), holder],
    read: chosen,
    isCost: () => choice.read() === "cost",
    isFilled: () => !holder.querySelector(":invalid"),
  };
}

/** What the saved decision cost and saved on the held-out rows, if it has prices. */
function money({ metrics }) {
  if (!metrics.money_saved) return null;
  if (metrics.money_saved.value == null) return muted(worded(metrics.money_saved.reason));
  return [
    muted("On the held-out rows, with 95% intervals:"),
    figures(["cost", "money_saved", "money_saved_over_threshold"].map((name) =>
      [metricName(name), number(metrics[name].value), interval(name, metrics[name])]), "plain"),
  ];
}

export function ruleCard(model, [, ...earlier], prices, showsPrices) {
  const own = model.decision;
  // A bare imported model of values has neither intervals nor alerts to decide on.
  if (own.rule === "none" && model.task === "regression") return null;
  const picker = rulePicker(own, prices, { showsPrices });
  const rest = fields({ ...PREVALENCE, ...(model.task === "regression" && EVENT) }, own);
  // Left unsaid, the stored prevalence would stay.
  const rule = () => ({ ...picker.read(), prevalence: null, ...rest.read() });
  const outcome = preview(model, async () => {
    if (!picker.isFilled()) return null;
    const { decision, metrics, warnings } = await send("POST", `v1/models/${model.id}/decision/preview`, rule());
    const before = { threshold: own.threshold, metrics: model.metrics };
    return { before, after: { threshold: decision.threshold, metrics }, warnings };
  });
  rest.node.prepend(...picker.nodes);
  rest.node.addEventListener("input", outcome.update);
  prices.node.addEventListener("input", () => picker.isCost() && outcome.update());
  const restore = ({ decision: { threshold, ...past } }) => saveRule(model, { prevalence: null, ...past });
  const saving = form("Save rule", () => saveRule(model, rule()), rest.node, outcome.node);
  saving.querySelector("button.primary").id = "save-rule";
  return card("Or let a rule choose", "Nothing is retrained, and nothing changes until you save.", saving,
    money(model),
    earlier.length > 0 && folded("Earlier decisions", table([
      textColumn("Decision", ({ decision }) => inWords(decision)),
      numberColumn("Saved", (past) => twoLines(when(past.created_at), past.by)),
      numberColumn("Undo", (past) => button("Restore", () => restore(past))),
    ], earlier, { pageSize: 5 })));
}
