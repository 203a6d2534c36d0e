// What the page calls the API's fields, in its forms and in the server's sentences.

import { words } from "./format.js";

const TITLES = {
  amount: "Amount at stake",
  complete: "No row was left out",
  day_first: "Dates have the day first",
  decimal: "Decimal mark",
  decision: "Rule",
  false_negative: "A miss costs",
  false_positive: "A false alarm costs",
  header: "First row is a header",
  id: "Id column",
  ignore: "Use",
  keep_for: "Keep events for",
  missing: "Also means a missing value",
  monotone: "Monotone constraints",
  n_folds: "Folds",
  placeholders: "Plain placeholders are missing values",
  positive: "Class of interest",
  prevalence: "Rare share in use",
  time_budget_s: "Time budget in seconds",
  types: "Type",
  unknown_ids: "Labels of unknown events",
  unlabelled: "Rows without a label",
};
// These need no other title than their own words.
const PLAIN = new Set([
  "confidence", "coverage", "encoding", "entities", "gap", "group", "history", "horizon", "label_delay", "lags",
  "level", "metric", "name", "pipeline", "score", "separator", "series", "sheet", "side", "skip_rows", "target",
  "task", "threshold", "time", "validation", "weight", "windows",
]);

export const titleOf = (name) => (Object.hasOwn(TITLES, name) ? TITLES[name] : words(name));

export const isOnPage = (name) => Object.hasOwn(TITLES, name) || PLAIN.has(name);
