// Which rows of a scored file come back, and with how many reasons.

import { fields } from "../../ui/fields.js";

export function selectionInputs() {
  const inputs = fields({
    reasons: { title: "Reasons for each flagged row", type: "integer", minimum: 0, maximum: 100, default: 0 },
    only_flagged: { title: "Only the flagged rows", type: "boolean", default: false },
    n: { title: "Only the top", type: "integer", minimum: 1, unset: "all rows", description: "So many, by risk." },
    per: { title: "Top of each", type: "string", unset: "the whole file", description: "A column, such as a date or a branch." },
    amount: { type: "string", description: "A column. The top goes by risk times amount." },
  });

  function read() {
    const { n, per, amount, ...others } = inputs.read();
    if (n === undefined && (per ?? amount)) throw new Error("Say how many rows the top has.");
    return { ...others, top: n && { n, per, amount } };
  }
  return { node: inputs.node, read };
}
