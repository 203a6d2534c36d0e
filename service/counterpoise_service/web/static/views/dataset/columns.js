import { rowsOf } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { percent } from "../../lib/format.js";
import { address } from "../../lib/navigation.js";
import { button, form as actionForm } from "../../ui/actions.js";
import { badge, card, folded, muted, row, warnings } from "../../ui/blocks.js";
import { READ_OPTIONS } from "../../ui/dropzone.js";
import { fields, select } from "../../ui/fields.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";
import { startProfile } from "./profile.js";
import { optionsOf, readAgain, withTypes } from "./uploads.js";

const TYPES = ["number", "integer", "boolean", "category", "text", "datetime", "id"];
const [PREVIEW_ROWS, PREVIEW_VALUES] = [20, 5];

export const label = "Columns";

export async function form(study) {
  const { dataset, choice, target } = study;
  const rows = await rowsOf(dataset.id, 0, PREVIEW_ROWS);
  const changed = new Map();

  async function applyTypes() {
    const { id } = await withTypes(dataset, Object.fromEntries(changed));
    location.replace(address(`datasets/${id}`, choice));
  }

  const apply = actionForm("Apply the new types", applyTypes);
  const next = target
    ? row(button("Profile the table", () => startProfile(study), { class: "primary" }),
      button("Train a model", () => location.assign(study.address("train"))))
    : muted("Choose a target to go on.");
  apply.hidden = true;

  function typeCell({ name, type }) {
    const { node, read } = select(TYPES.map((each) => [each, each]), changed.get(name) ?? type, {
      "aria-label": `Type of ${name}`,
      onchange() {
        if (read() === type) changed.delete(name);
        else changed.set(name, read());
        [apply.hidden, next.hidden] = [changed.size === 0, changed.size > 0];
      },
    });
    return node;
  }

  function useCell({ name, type }) {
    if (name === choice.target) return badge("target");
    return h("input", {
      type: "checkbox",
      "aria-label": `Use ${name}`,
      checked: type !== "id" && !choice.ignore.includes(name),
      disabled: type === "id",
      onchange({ target: box }) {
        const others = choice.ignore.filter((other) => other !== name);
        choice.ignore = box.checked ? others : [...others, name];
        study.remember();
      },
    });
  }

  function valuesCell({ name }) {
    const values = new Set(rows.map((each) => each[name]).filter((value) => value !== null));
    return h("span", { class: "clipped muted" }, [...values].slice(0, PREVIEW_VALUES).join(" · "));
  }

  return [
    warnings([...dataset.warnings, ...(target?.warnings ?? [])]),
    rereading(dataset),
    card("Columns", "Check each type, and untick what will not be known when you predict.",
      table([
        textColumn("Use", useCell),
        textColumn("Name", ({ name }) => name),
        textColumn("Type", typeCell),
        numberColumn("Gaps", ({ n_missing }) => (n_missing ? percent(n_missing / dataset.n_rows) : "–")),
        textColumn("First values", valuesCell),
      ], dataset.columns, { textOf: ({ name }) => name }),
      apply, next),
  ];
}

/** Other options can give other columns, so the choice of a target starts over. */
function rereading(dataset) {
  const used = optionsOf(dataset);
  if (!used) return null;
  const options = fields(READ_OPTIONS, used);
  async function read() {
    const { id } = await readAgain(dataset, { name: dataset.name, ...options.read() });
    location.replace(address(`datasets/${id}`));
  }
  return folded("Read the file another way", actionForm("Read it again", read, options.node));
}
