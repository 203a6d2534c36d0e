// A stored dataset never changes, so other column types mean reading the table again.

import { blobOf, request, upload } from "../../lib/api.js";

// By dataset id, what this tab has uploaded and not yet put to work.
const unused = new Map();

export async function uploadTable(file, options, types = {}) {
  const dataset = await upload(file, { ...options, types: JSON.stringify(types) });
  unused.set(dataset.id, { file, options, types });
  return dataset;
}

export const markUsed = (dataset) => unused.delete(dataset.id);

/** The options that a fresh upload was read with. Of any other dataset, the file is gone. */
export const optionsOf = (dataset) => unused.get(dataset.id)?.options;

/** Replace a fresh upload. */
export async function readAgain(dataset, options, types) {
  const replacement = await uploadTable(unused.get(dataset.id).file, options, types);
  await request("DELETE", `v1/datasets/${dataset.id}`);
  markUsed(dataset);
  return replacement;
}

/** A dataset with these types. It replaces a fresh upload, and stands beside any other. */
export async function withTypes(dataset, types) {
  const fresh = unused.get(dataset.id);
  if (fresh) return readAgain(dataset, fresh.options, { ...fresh.types, ...types });
  const file = await blobOf(`v1/datasets/${dataset.id}/rows`, { format: "parquet" });
  const kept = Object.fromEntries(dataset.columns.filter((c) => !c.mostly).map((c) => [c.name, c.type]));
  return uploadTable(file, { name: dataset.name }, { ...kept, ...types });
}
