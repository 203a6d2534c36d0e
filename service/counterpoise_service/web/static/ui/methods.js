// Pickers for resamplers and learners. Their choices and fields all come from the catalogue.

import { list } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { folded } from "./blocks.js";
import { checkbox, fields, labelled, select } from "./fields.js";

const byTask = new Map();

export async function catalogue(task) {
  if (!byTask.has(task)) byTask.set(task, await list("methods", { task }));
  return byTask.get(task);
}

/** Reads as `{name, params}`. With `unset`, that is the label of choosing no method. */
export function methodPicker(title, methods, kind, chosen, unset) {
  const offered = methods.filter((method) => [method.kind, method.family].includes(kind));
  const choices = offered.map((method) => [method, method.name]);
  const choice = select(
    unset ? [[undefined, unset], ...choices] : choices,
    offered.find((method) => method.name === chosen?.name),
    { onchange: () => show({}) });
  const about = h("div", { class: "stack tight" });
  let params;

  // A parameter such as `oversampler` is itself a method, of the kind or family that it is named for.
  const inner = (schema, value) =>
    JSON.stringify(schema).includes("/MethodSpec")
      ? methodPicker(schema.title, methods, schema.title, value, "default")
      : null;

  function show(values) {
    const method = choice.read();
    // Parameters keep the names that the API and the manual use.
    const properties = Object.entries(method?.params.properties ?? {})
      .map(([name, schema]) => [name, { ...schema, title: name }]);
    params = fields(Object.fromEntries(properties), values, inner);
    fill(about, method && h("small", {}, method.summary),
      properties.length > 0 && folded("Parameters", params.node));
  }

  show(chosen?.params);
  return {
    node: h("div", { class: "method stack tight" }, labelled(title, choice.node), about),
    read: () => choice.read() && { name: choice.read().name, params: params.read() },
  };
}

export function pipelinePicker(methods, task, chosen = {}) {
  const { resampler = { name: "none" }, learner = { name: "gradient_boosting" } } = chosen;
  const first = methodPicker("Resampler", methods, "resampler", resampler);
  const second = methodPicker("Learner", methods, "learner", learner);
  const weighted = checkbox("Give rare values more weight", { checked: Boolean(chosen.weighting) });
  if (task === "regression") second.node.append(weighted);
  return {
    node: h("div", { class: "columns" }, first.node, second.node),
    read: () => ({
      // A recommended pipeline's use of free text has no field.
      text: chosen.text,
      resampler: first.read(),
      learner: second.read(),
      weighting: weighted.control.checked ? chosen.weighting ?? {} : undefined,
    }),
  };
}
