import { h } from "../../lib/dom.js";
import { brief, count, number, percent } from "../../lib/format.js";
import { form as actionForm } from "../../ui/actions.js";
import { card } from "../../ui/blocks.js";
import { fields } from "../../ui/fields.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";
import { cellList, rowColumn } from "./cells.js";

const OPTIONS = {
  method: {
    enum: ["ecodb", "codb", "forest"],
    default: "ecodb",
    description: "The first two go by the nearest rows. A forest ignores irrelevant columns.",
  },
  top: { title: "Rows to list", type: "integer", default: 20, minimum: 1, maximum: 1000 },
};

export const label = "Outliers";
export const collection = "outliers";
export const needsTarget = false;

export const describe = ({ target, method = OPTIONS.method.default }) =>
  target == null ? "Outliers of the whole table" : `Outliers by ${method}`;

export function form(study, given) {
  const byClass = study.target?.task === "classification";
  const options = fields(byClass ? OPTIONS : { top: OPTIONS.top }, given);
  const start = () => study.start(collection, {
    dataset_id: study.dataset.id,
    target: byClass ? study.choice.target : undefined,
    ignore: study.choice.ignore,
    ...options.read(),
  });
  const lead = byClass
    ? "Rows that are unusual for their own class: wrong labels, or cases worth a look."
    : "Rows that are unlike the rest of the table. With a target of classes, each is compared with its own class.";
  return card("Find outliers", lead, actionForm("Find outliers", start, options.node));
}

const reasons = ({ conditions, explanation, extreme_column }) => [
  extreme_column && h("div", {}, h("strong", {}, `Its ${brief(extreme_column)} is far beyond the rest.`)),
  conditions.map(({ text, class_share }) =>
    h("div", {}, h("code", {}, text), " ", h("span", { class: "muted" }, percent(class_share)))),
  conditions.length === 0 && explanation,
];

const classes = ({ label, resembles }) => twoLines(String(label), resembles !== label && `resembles ${resembles}`);

export function result({ rows, most_outlying, n_scored, method, target, id_column }) {
  const peers = target === null ? "the table" : "its class";
  return card("Most unusual rows",
    `Of ${count(n_scored)} scored by ${method}. Extreme values come first, and then the ${most_outlying} scores.`,
    table([
      numberColumn("#", (outlier) => outlier.rank),
      rowColumn,
      target !== null && textColumn("Class", classes),
      textColumn(`What sets it apart, and how much of ${peers} shares that`, reasons),
      textColumn("Cells", (outlier) => cellList(outlier, target, id_column)),
      numberColumn("Score", (outlier) => number(outlier.score)),
    ].filter(Boolean), rows, { pageSize: 10, textOf: ({ label, cells }) => [label, ...Object.values(cells ?? {})].join(" ") }));
}
