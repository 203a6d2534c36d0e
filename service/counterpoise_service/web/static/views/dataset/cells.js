// A dataset's row within a list of rows: its number and identifier, and its cells.

import { h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { folded } from "../../ui/blocks.js";
import { textColumn, twoLines } from "../../ui/table.js";

const MOST_CELLS = 12;

export const rowColumn = textColumn("Row", ({ row, id }) => twoLines(count(row), id));

/** The cells, without the columns that are `shownElsewhere`. */
export function cellList({ cells = {} }, ...shownElsewhere) {
  const listed = (some) => h("div", {}, some.map(([name, value]) =>
    [h("span", { class: "muted" }, name), "\u00a0", value === null ? "–" : String(value), "\u2003 "]));
  const all = Object.entries(cells).filter(([name]) => !shownElsewhere.includes(name));
  const rest = all.slice(MOST_CELLS);
  return [listed(all.slice(0, MOST_CELLS)), rest.length > 0 && folded(`${count(rest.length)} more`, listed(rest))];
}
