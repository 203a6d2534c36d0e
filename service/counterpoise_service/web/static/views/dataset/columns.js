import { rowsOf } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { percent } from "../../lib/format.js";
import { address, refresh } from "../../lib/navigation.js";
import { button, form as actionForm, toast } from "../../ui/actions.js";
import { badge, card, folded, muted, problem, row, warnings } from "../../ui/blocks.js";
import { READ_OPTIONS } from "../../ui/dropzone.js";
import { fields, select } from "../../ui/fields.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";
import { startProfile } from "./profile.js";
import { change, changesSaved, optionsOf, readAgain } from "./uploads.js";

const TYPES = ["number", "integer", "boolean", "category", "text", "datetime", "id"];
const [PREVIEW_ROWS, PREVIEW_VALUES] = [20, 5];

export const label = "Columns";

export async function form(study) {
  const { dataset, choice, target } = study;
  const rows = await rowsOf(dataset.id, 0, PREVIEW_ROWS);
  const noted = h("div", { class: "stack outcome" });
  const showWarnings = () => fill(noted, warnings([...dataset.warnings, ...(target?.warnings ?? [])]));
  const next = target
    ? row(button("Profile the table", () => changesSaved().then(() => startProfile(study)), { class: "primary" }),
      button("Train a model", () => location.assign(study.address("train"))))
    : muted("Choose a target to go on.");
  const boxes = new Map();

  function typeCell(column) {
    const { name } = column;
    const outcome = h("div", { class: "outcome" });
    const { node, read } = select(TYPES.map((each) => [each, each]), column.type, {
      id: `type-${dataset.columns.indexOf(column)}`,
      "aria-label": `Type of ${name}`,
      async onchange() {
        const type = read();
        fill(outcome);
        try {
          const changed = await change(dataset, { types: { [name]: type } });
          Object.assign(column, changed.columns.find((each) => each.name === name));
          dataset.warnings = changed.warnings;
          if (name === choice.target) refresh();
        } catch (error) {
          fill(outcome, problem(error));
          if (!node.isConnected) toast(error.message, "failed");
        }
        if (read() === type) node.selectedIndex = TYPES.indexOf(column.type);
        Object.assign(boxes.get(name) ?? {}, boxState(column));
        showWarnings();
      },
    });
    return [node, outcome];
  }

  const boxState = ({ name, type }) =>
    ({ checked: type !== "id" && !choice.ignore.includes(name), disabled: type === "id" });

  function useCell(column) {
    const { name } = column;
    if (name === choice.target) return badge("target");
    const box = h("input", {
      type: "checkbox",
      "aria-label": `Use ${name}`,
      ...boxState(column),
      onchange() {
        study.tick(name, box.checked).catch((error) => toast(error.message, "failed"));
        study.remember();
      },
    });
    boxes.set(name, box);
    return box;
  }

  function valuesCell({ name }) {
    const values = new Set(rows.map((each) => each[name]).filter((value) => value !== null));
    return h("span", { class: "clipped muted" }, [...values].slice(0, PREVIEW_VALUES).join(" · "));
  }

  showWarnings();
  return [
    noted,
    rereading(study),
    card("Columns", "Check each type, and untick what will not be known when you predict.",
      table([
        { title: "Use", cell: useCell, kind: "tick" },
        textColumn("Name", ({ name }) => name),
        textColumn("Type", typeCell),
        numberColumn("Missing", ({ n_missing }) => n_missing > 0 && percent(n_missing / dataset.n_rows)),
        textColumn("First values", valuesCell),
      ], dataset.columns, { textOf: ({ name }) => name }),
      next),
  ];
}

function rereading({ dataset, whole }) {
  const used = optionsOf(dataset);
  if (!used) return null;
  const options = fields(READ_OPTIONS, used);
  async function read() {
    const { id } = await readAgain(dataset, { name: dataset.name, ...options.read() }, whole());
    location.replace(address(`datasets/${id}`));
  }
  return folded("Read the file another way", actionForm("Read it again", read, options.node));
}
