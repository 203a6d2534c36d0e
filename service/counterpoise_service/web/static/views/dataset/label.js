// Rounds of labelling. Each round's request holds all the answers so far, so a reload loses none.

import { h, newId } from "../../lib/dom.js";
import { brief, count, plural } from "../../lib/format.js";
import { form as actionForm, button } from "../../ui/actions.js";
import { card, empty, link, row } from "../../ui/blocks.js";
import { table, textColumn } from "../../ui/table.js";
import { cellList, rowColumn } from "./cells.js";

const NEW_TARGET = "label";
const WHY = {
  uncertain: "Could be either",
  similar: "Like those labelled",
  unusual: "Unusual",
  random: "Drawn at random",
};

export const label = "Label";
export const collection = "labellings";
export const needsTarget = false;

export const describe = ({ labels = [] }) => `After ${plural(labels.length, "answer")}`;
export const isSettledBy = ({ target = NEW_TARGET }, { choice }) => target === (choice.target ?? NEW_TARGET);

export function form(study) {
  const { target, ignore } = study.choice;
  const start = () => study.start(collection, { dataset_id: study.dataset.id, target, ignore });
  return card("Label a few rows",
    "For a table whose target is mostly empty, or that has none yet. Each round offers the rows that teach a model most.",
    actionForm("Choose rows to label", start));
}

export function result(round, study) {
  const { rows, classes, counts, target, id_column, request } = round;
  const known = h("datalist", { id: newId() }, classes.map((name) => h("option", { value: String(name) })));
  const inputs = new Map(rows.map(({ row }) =>
    [row, h("input", { list: known.id, size: 10, autocomplete: "off", "aria-label": `Label of row ${row}` })]));

  /** Saving skips no row: those left empty can still be answered. */
  function next(save) {
    const answers = [...inputs].map(([row, { value }]) => ({ row, label: value.trim() || null }));
    const labels = [...request.labels ?? [], ...answers.filter(({ label }) => !save || label !== null)];
    return study.start(collection, { ...request, ignore: study.choice.ignore, labels, save });
  }

  const sheet = table([
    rowColumn,
    study && textColumn(brief(target), ({ row }) => inputs.get(row)),
    textColumn("Cells", (offered) => cellList(offered, target, id_column)),
    textColumn("Why", ({ why }) => WHY[why]),
  ].filter(Boolean), rows, { pageSize: rows.length });
  // Enter would send the round, and skip every row below.
  const onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    const all = [...inputs.values()];
    all[all.indexOf(event.target) + 1]?.focus();
  };
  inputs.forEach((input) => input.addEventListener("keydown", onkeydown));
  const tally = classes.map((name, at) => `${count(counts[at])} ${brief(name)}`).join(", ") || "none";
  return [
    round.dataset_id && card("Saved", "A copy of the dataset holds these labels.",
      row(link(`datasets/${round.dataset_id}/train`, "Train on it", { target, ignore: request.ignore }))),
    card("Rows to label", `Labels so far: ${tally}. A row that you leave empty is not offered again.`,
      rows.length === 0 ? empty("No row is left to label.") :
        study ? actionForm("Next rows", () => next(false), sheet, known) : sheet,
      study && row(button("Save as a dataset", () => next(true)))),
  ];
}
