// The columns with which a model's risk or value may only rise, or only fall.

import { h } from "../../lib/dom.js";
import { folded, muted } from "../../ui/blocks.js";
import { labelled, select } from "../../ui/fields.js";

const ORDERED = ["number", "integer", "boolean"];
const DIRECTIONS = [[0, "either way"], [1, "never lowers it"], [-1, "never raises it"]];

export function monotoneInputs({ dataset, choice, target }, given = {}) {
  const inputs = dataset.columns
    .filter(({ name, type, mostly }) =>
      ORDERED.includes(mostly ?? type) && name !== choice.target && !choice.ignore?.includes(name))
    .map(({ name }) => [name, select(DIRECTIONS, Object.hasOwn(given, name) ? given[name] : 0)]);
  const what = target.task === "regression" ? "predicted value" : "risk";
  return {
    node: inputs.length > 0 && folded("Monotone constraints",
      muted(`What a higher value, or true, may do to the ${what} when all else stays the same.`),
      h("div", { class: "fields" }, inputs.map(([name, input]) => labelled(name, input.node)))),
    read() {
      const chosen = inputs.map(([name, input]) => [name, input.read()]).filter(([, direction]) => direction);
      return chosen.length ? Object.fromEntries(chosen) : undefined;
    },
  };
}
