// The columns that hold another system's scores, to calibrate in place of training.

import { h } from "../../lib/dom.js";
import { brief } from "../../lib/format.js";
import { folded, muted } from "../../ui/blocks.js";
import { labelled, select } from "../../ui/fields.js";

const MOST_CLASSES = 20;

export function scoreInputs({ dataset, choice, target: { classes } }, given) {
  const choices = dataset.columns
    .filter(({ name, type }) => !["text", "datetime"].includes(type) && name !== choice.target)
    .map(({ name }) => [name, name]);
  const input = (chosen) => select([[undefined, "none"], ...choices], chosen);
  const byClass = classes.length > 2 && classes.map((label) => [String(label), input(given?.[label])]);
  const only = input(given);
  const node = classes.length <= MOST_CLASSES && folded("Another system's scores",
    muted("Train nothing: turn these scores into true probabilities or values, and decide on those."),
    h("div", { class: "fields" }, byClass
      ? byClass.map(([label, each]) => labelled(`Score of ${brief(label)}`, each.node))
      : labelled("Score", only.node)));
  if (node && given) node.open = true;
  return {
    node,
    read() {
      const chosen = byClass && byClass.map(([label, each]) => [label, each.read()]).filter(([, name]) => name);
      return chosen?.length ? Object.fromEntries(chosen) : only.read();
    },
  };
}
