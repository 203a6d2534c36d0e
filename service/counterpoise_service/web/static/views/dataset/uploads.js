// Changes to a dataset, and the files that this tab can still read another way.

import { request, send, upload } from "../../lib/api.js";

// By dataset id, what this tab has uploaded and not yet put to work.
const unused = new Map();
let lastChange = Promise.resolve();

export async function uploadTable(file, options) {
  const dataset = await upload(file, options);
  unused.set(dataset.id, { file, options, types: {} });
  return dataset;
}

/** Read a file as a model's `inputs` were in training, whatever its own cells suggest. */
export async function uploadAsTrained(file, options, inputs) {
  const { day_first } = inputs.find((column) => column.day_first != null) ?? {};
  const dataset = await upload(file, { day_first, ...options });
  const found = new Map(dataset.columns.map(({ name, type }) => [name, type]));
  const types = inputs
    .filter(({ name, type }) => ["category", "text"].includes(type) && found.has(name) && found.get(name) !== type)
    .map(({ name, type }) => [name, type]);
  return types.length ? change(dataset, { types: Object.fromEntries(types) }) : dataset;
}

export const markUsed = (dataset) => unused.delete(dataset.id);

/** The options that a fresh upload was read with. Of any other dataset, the file is gone. */
export const optionsOf = (dataset) => unused.get(dataset.id)?.options;

/** Changes reach the server one at a time, in the order that they were made. */
export function change(dataset, changes) {
  const sent = lastChange.then(() => send("PATCH", `v1/datasets/${dataset.id}`, changes));
  lastChange = sent.then(() => Object.assign(unused.get(dataset.id)?.types ?? {}, changes.types), () => {});
  return sent;
}

export const changesSaved = () => lastChange;

/** Replace a fresh upload. The types and choices of the columns that are still there carry over. */
export async function readAgain(dataset, options, choice) {
  await changesSaved();
  const { file, types } = unused.get(dataset.id);
  const replacement = await uploadTable(file, options);
  const isThere = (name) => replacement.columns.some((column) => column.name === name);
  const ignore = choice.ignore.filter(isThere);
  await change(replacement, { choice: isThere(choice.target) ? { ...choice, ignore } : { ignore } });
  // A type that the cells no longer fit gives way to the one that was found.
  for (const [name, type] of Object.entries(types).filter(([name]) => isThere(name))) {
    await change(replacement, { types: { [name]: type } }).catch(() => {});
  }
  await request("DELETE", `v1/datasets/${dataset.id}`);
  markUsed(dataset);
  return replacement;
}
