import { get, nullOn } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { classKey, count, largestFirst, number, percent, quoted } from "../../lib/format.js";
import { card, empty, link, sentences } from "../../ui/blocks.js";
import { bars } from "../../ui/chart.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";

const [MOST_RULES, READABLE_LEAVES] = [1000, 12];

export async function explanationTab(model, origin) {
  const pipeline = { learner: { name: "decision_tree", params: { max_leaves: READABLE_LEAVES } } };
  return [
    importanceCard(model),
    constraintsCard(model),
    await rulesCard(model, 10) ?? card("Rules", null, empty([
      "Only a decision tree, XCS or UCS has rules to read. ",
      origin && link(`${origin.path}/train`, "Train a tree on the same rows",
        { ...origin.choice, given: JSON.stringify({ ...origin.settings, name: `${model.name}-tree`, pipeline, monotone: {} }) }),
    ])),
  ];
}

function importanceCard({ importance }) {
  const shares = largestFirst(importance).map(([name, value]) => ({ name, value, text: percent(value) }));
  return shares.length > 0 && card("Importance", "Each column's share of what moves the scores, by Shapley values.", bars(shares));
}

function constraintsCard({ task, lineage }) {
  const what = task === "regression" ? "predicted value" : "risk";
  const promises = Object.entries(lineage.settings?.monotone ?? {}).filter(([, direction]) => direction)
    .map(([name, direction]) => `A higher ${quoted(name)} never ${direction > 0 ? "lowers" : "raises"} the ${what}.`);
  return promises.length > 0 && card("Monotone constraints", "When all else stays the same.", sentences(promises));
}

async function rulesCard(model, pageSize) {
  const rules = await get(`v1/models/${model.id}/rules`, { limit: MOST_RULES }).catch(nullOn(422));
  return rules && card("Rules", rules.next_offset && `The first ${count(MOST_RULES)} of ${count(rules.total)}.`,
    rulesTable(rules.items, model, pageSize));
}

function rulesTable(rules, { task, positive }, pageSize) {
  const hasClasses = task === "classification";
  const conditions = (rule) => rule.conditions.map((text, at) => [at > 0 && " and ", h("code", {}, text)]);
  const agreeing = ({ prediction, counts, n_rows }) =>
    percent(n_rows ? (counts[classKey(prediction, counts)] ?? 0) / n_rows : null);
  const ordered = rules.toSorted((a, b) => (hasClasses
    ? (b.prediction === positive) - (a.prediction === positive) || b.n_rows - a.n_rows
    : b.prediction - a.prediction));
  return table([
    textColumn("If", (rule) => (rule.conditions.length ? conditions(rule) : "always")),
    textColumn("Then", ({ prediction }) => (hasClasses ? String(prediction) : number(prediction))),
    numberColumn("Rows", (rule) => count(rule.n_rows)),
    hasClasses && numberColumn("Of that class", agreeing),
  ].filter(Boolean), ordered, { pageSize, textOf: (rule) => rule.text });
}
