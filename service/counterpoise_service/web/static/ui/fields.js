// Inputs made from JSON Schema. Each is `{node, read}`, and reads as undefined while left alone.

import { h, newId } from "../lib/dom.js";
import { titleOf } from "../lib/names.js";
import { worded } from "./blocks.js";

/** Inputs for these properties, which read as one object. `special` may make any one itself. */
export function fields(properties, values = {}, special = () => null) {
  const inputs = Object.entries(properties).map(([name, given]) => {
    const schema = { title: titleOf(name), ...given };
    return [name, special(schema, values[name]) ?? field(name, schema, values[name])];
  });
  return {
    node: h("div", { class: "fields" }, inputs.map(([, input]) => input.node)),
    read: () => Object.fromEntries(
      inputs.map(([name, input]) => [name, input.read()]).filter(([, value]) => value !== undefined)),
  };
}

function field(name, schema, value) {
  const { node: input, read } = control(schema, value);
  const node = labelled(schema.title, input, schema.description);
  // By which the server's complaints find it.
  node.dataset.name = name;
  return { node, read };
}

export function labelled(title, input, description) {
  input.id ||= newId();
  const hint = description && h("small", { id: newId() }, worded(description));
  if (hint) input.setAttribute("aria-describedby", hint.id);
  return h("div", { class: "field" }, h("label", { for: input.id }, title), input, hint);
}

/** A select whose values keep their type. Each choice is `[value, label]`. */
export function select(choices, chosen, attributes = {}) {
  const node = h("select", attributes,
    choices.map(([value, label]) => h("option", { selected: value === chosen }, label)));
  return { node, read: () => choices[node.selectedIndex][0] };
}

export const checkbox = (label, attributes) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", ...attributes }), label);

const yesOrNo = (choice) => (choice ? "yes" : "no");

function control(schema, value) {
  const forms = (schema.anyOf ?? [schema]).filter((form) => form.type !== "null");
  const only = forms.length === 1 ? forms[0] : {};
  // Where null differs from the default, it must be possible to give it.
  const takesNull = schema.anyOf && schema.default !== null;
  if (only.enum || only.type === "boolean") {
    const { nameOf = only.enum ? String : yesOrNo, unset = "none" } = schema;
    const named = (choice) => (choice == null ? unset : nameOf(choice));
    const all = [...(only.enum ?? [true, false]), ...(takesNull ? [null] : [])];
    const others = all.filter((choice) => choice !== schema.default).map((choice) => [choice, named(choice)]);
    return select([[undefined, named(schema.default)], ...others], value);
  }
  const common = { placeholder: schema.default ?? schema.unset, required: schema.isRequired };
  if (["number", "integer"].includes(only.type) && !takesNull) {
    const step = only.type === "integer" ? 1 : "any";
    const limits = { min: only.minimum, max: only.maximum, step };
    return typed({ ...common, ...limits, type: "number", value }, Number);
  }
  if (only.type === "string") return typed({ ...common, value }, String);
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return typed({ ...common, value: text }, jsonOrText);
}

function typed(attributes, parse) {
  const node = h("input", { autocomplete: "off", ...attributes });
  return { node, read: () => (node.value === "" ? undefined : parse(node.value)) };
}

function jsonOrText(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
