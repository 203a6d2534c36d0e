import { h } from "../../lib/dom.js";
import { count, number, percent } from "../../lib/format.js";
import { form as actionForm } from "../../ui/actions.js";
import { card, empty } from "../../ui/blocks.js";
import { fields } from "../../ui/fields.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";

const OPTIONS = {
  method: {
    enum: ["ecodb", "codb", "forest"],
    default: "ecodb",
    description: "`ecodb` and `codb` go by the nearest rows; `forest` ignores irrelevant columns.",
  },
  top: { title: "Rows to list", type: "integer", default: 20, description: "The first three of each class are added." },
};

export const label = "Outliers";
export const collection = "outliers";

export const describe = ({ method = OPTIONS.method.default }) => `Outliers by ${method}`;

export function form(study, given) {
  if (study.target.task === "regression") {
    return empty("An outlier here is a row that is unusual for its class, so the target must hold classes.");
  }
  const { target, ignore } = study.choice;
  const options = fields(OPTIONS, given);
  const start = () => study.start(collection, { dataset_id: study.dataset.id, target, ignore, ...options.read() });
  return card("Find outliers", "Rows that are unusual for their own class: wrong labels, or cases worth a look.",
    actionForm("Find outliers", start, options.node));
}

const reasons = ({ conditions, explanation }) =>
  conditions.length
    ? conditions.map(({ text, class_share }) =>
      h("div", {}, h("code", {}, text), " ", h("span", { class: "muted" }, percent(class_share))))
    : explanation;

export const result = ({ rows, most_outlying, n_scored, method }) =>
  card("Most unusual rows",
    `Of ${count(n_scored)} scored by ${method}, where the ${most_outlying} score is the most unusual.`,
    table([
      numberColumn("#", (outlier) => outlier.rank),
      numberColumn("Row", (outlier) => count(outlier.row)),
      textColumn("Class", (outlier) => String(outlier.label)),
      textColumn("Resembles", (outlier) => String(outlier.resembles)),
      numberColumn("Score", (outlier) => number(outlier.score)),
      textColumn("What sets it apart, and how much of its class shares that", reasons),
    ], rows, { pageSize: 10, textOf: ({ label }) => String(label) }));
