// Shows an error once, and beside the field that it is about.

import { fill, newId } from "../lib/dom.js";
import { precise } from "../lib/format.js";
import { titleOf } from "../lib/names.js";
import { problem } from "./blocks.js";

const bound = (text) => (limit) => `Give a number ${text.replace("…", precise(limit))}.`;
const always = (text) => () => text;
// By the `code` of a field's error.
const ADVICE = {
  greater_than: bound("above …"),
  greater_than_equal: bound("of … or more"),
  less_than: bound("below …"),
  less_than_equal: bound("of … or less"),
  float_parsing: always("Give a number."),
  float_type: always("Give a number."),
  finite_number: always("Give a number."),
  int_from_float: always("Give a whole number."),
  int_parsing: always("Give a whole number."),
  list_type: always("Give a list, such as [1, 2]."),
  missing: always("Fill this in."),
  string_pattern_mismatch: always("Use letters, digits, - and _ only, and begin with a letter."),
};

/** Take away what `showProblem` has put within `scope`. */
export function clearProblems(scope) {
  for (const shown of scope.querySelectorAll(".problem")) shown.remove();
  for (const control of scope.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

/** What concerns no one field within `scope` goes into `outcome`. Returns the first wrong control. */
export function showProblem(error, scope, outcome) {
  clearProblems(scope);
  const placed = error.errors?.map((each) => placeOf(each, scope)) ?? [[fieldMentioned(scope, error.message), error.message]];
  fill(outcome, placed.filter(([field]) => !field).map(([, message]) => problem({ message })));
  for (const [field, message] of placed) if (field) flag(field, message);
  return scope.querySelector("[aria-invalid]");
}

/** The field that one of a problem's `errors` is about, if it is shown, and what to say. */
function placeOf({ path, code, limit, detail }, scope) {
  const [field, advice] = [fieldNamed(scope, path.toReversed()), ADVICE[code]?.(limit) ?? detail];
  const name = path.findLast((part) => /^[a-z]/.test(part));
  return field ? [field, advice] : [fieldMentioned(scope, detail), name ? `${titleOf(name)}: ${advice}` : advice];
}

function flag(field, message) {
  const [control, note] = [field.querySelector("input, select"), problem({ message })];
  note.id = newId();
  control.ariaInvalid = "true";
  control.setAttribute("aria-errormessage", note.id);
  control.after(note);
  control.addEventListener("input", () => clearProblems(field), { once: true });
  unfold(control);
}

export function unfold(node) {
  for (let at = node.closest("details"); at; at = at.parentElement.closest("details")) at.open = true;
}

/** Of namesakes, as in a list of pipelines, only one that was filled in can be meant. */
function fieldNamed(scope, names, kind = "") {
  const all = [...scope.querySelectorAll(`${kind} .field[data-name]`)].filter((field) => !field.closest("[hidden]"));
  for (const name of names) {
    const named = all.filter(({ dataset }) => dataset.name === name);
    const meant = named.length > 1 ? named.filter((field) => field.querySelector("input")?.value) : named;
    if (meant.length === 1) return meant[0];
  }
  return null;
}

/** The server's sentences set a field's name in backticks, and a parameter or what was typed in quotes. */
function fieldMentioned(scope, message) {
  const names = (pattern) => [...message.matchAll(pattern)].map(([, name]) => name);
  const [quoted] = names(/'([^']+)'/g);
  return fieldNamed(scope, names(/`(\w+)`/g)) ?? fieldNamed(scope, [quoted], ".method") ??
    [...scope.querySelectorAll(".field > input")].find(({ value }) => value === quoted)?.parentElement;
}
