// What the two errors cost. A model's name has one pair, which this browser keeps.

import { fields } from "../../ui/fields.js";

const PRICES = {
  false_positive: { type: "number", minimum: 0, default: 1 },
  false_negative: { type: "number", minimum: 0, default: 1 },
};

/** Inputs that start from what was typed last, or from a cost rule that was saved since. */
export function priceInputs({ name }, decisions) {
  const item = `counterpoise.prices.${name}`;
  const typed = JSON.parse(localStorage.getItem(item));
  const saved = decisions.find(({ decision }) => Object.keys(PRICES).every((key) => Number.isFinite(decision[key])));
  const isTypedLater = typed && (!saved || typed.after === saved.created_at);
  const inputs = fields(PRICES, isTypedLater ? typed : saved?.decision);
  const wrong = () => inputs.node.querySelector(":invalid");
  let valid = { false_positive: 1, false_negative: 1, ...inputs.read() };

  inputs.node.addEventListener("input", ({ target }) => {
    if (!target.reportValidity() || wrong()) return;
    valid = { false_positive: 1, false_negative: 1, ...inputs.read() };
    localStorage.setItem(item, JSON.stringify({ ...valid, after: saved?.created_at }));
  });
  return {
    node: inputs.node,
    /** The last pair that was valid. */
    read: () => valid,
    /** The pair that is shown, for a step that must not act on another. */
    checked() {
      if (wrong()) throw new Error("A cost must be a number of 0 or more.");
      return valid;
    },
  };
}
