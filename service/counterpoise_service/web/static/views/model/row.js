import { h, newId } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { folded } from "../../ui/blocks.js";
import { labelled } from "../../ui/fields.js";

const SHOWN_COLUMNS = 12;

/** An input for each column that a model reads. Of many, the least important are folded away. */
export function rowInputs(columns, { importance, target, lineage }) {
  const shares = new Map(Object.entries(importance));
  // A model with history reads the target too, but only from rows before the one that it answers.
  const inputs = columns.filter(({ name }) => name !== target).map(inputFor);
  const lags = Array.from({ length: lineage.settings?.lags ?? 0 }, (_, at) => `${target}_lag_${at + 1}`);
  for (const { name, input } of inputs) if (lags.includes(name)) input.placeholder = "looked up";
  const ordered = inputs.length > SHOWN_COLUMNS
    ? inputs.toSorted((a, b) => (shares.get(b.name) ?? 0) - (shares.get(a.name) ?? 0))
    : inputs;
  const grid = (some) => h("div", { class: "fields compact" }, some.map(({ node }) => node));
  const rest = ordered.slice(SHOWN_COLUMNS);
  return {
    node: [grid(ordered.slice(0, SHOWN_COLUMNS)), rest.length > 0 && folded(`${count(rest.length)} more`, grid(rest))],
    // An empty lag is left out, for the model to look up. Null would say that there is none.
    read: () => Object.fromEntries(inputs.map(({ name, read }) => [name, read()])
      .filter(([name, value]) => value !== null || !lags.includes(name))),
    write(row) {
      for (const { name, input } of inputs) input.value = Object.hasOwn(row, name) ? row[name] ?? "" : "";
    },
  };
}

function inputFor({ name, type, categories }) {
  const isNumeric = type === "number" || type === "integer";
  const known = categories.length > 0 &&
    h("datalist", { id: newId() }, categories.map((label) => h("option", { value: String(label) })));
  const input = type === "text"
    ? h("textarea", { rows: 3 })
    : h("input", { autocomplete: "off", list: known && known.id, ...(isNumeric && { type: "number", step: "any" }) });
  const node = Object.assign(labelled(name, input), { title: name });
  if (known) node.append(known);

  function read() {
    if (input.value === "") return null;
    if (isNumeric) return input.valueAsNumber;
    return categories.find((label) => String(label) === input.value) ?? input.value;
  }
  return { name, input, node, read };
}
