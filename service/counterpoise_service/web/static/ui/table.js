import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";

const MOST_COLUMNS_ON_A_PHONE = 3;

export const textColumn = (title, cell) => ({ title, cell });
export const numberColumn = (title, cell) => ({ title, cell, kind: "numeric" });

/**
 * A table in pages. With `textOf`, a long one can be searched by that text of each row. On a narrow
 * screen each row of a wide table is a block under its first text, unless it `scrolls`.
 */
export function table(columns, rows, { pageSize = 15, textOf, scrolls = false } = {}) {
  const body = h("tbody");
  const lead = columns.find(({ kind }) => !kind);
  const position = h("span", { class: "muted", "aria-live": "polite" });
  const turn = (label, pages) =>
    h("button", { type: "button", onclick: () => show(start + pages * pageSize) }, label);
  const [previous, next] = [turn("Previous", -1), turn("Next", 1)];
  let [found, start] = [rows, 0];

  function show(first) {
    start = first;
    const shown = found.slice(start, start + pageSize);
    const end = start + shown.length;
    fill(body, shown.map((row) =>
      h("tr", {}, columns.map((column) =>
        h("td", { class: column === lead ? "lead" : column.kind, "data-title": column.title }, column.cell(row))))));
    fill(position, end ? `${count(start + 1)}–${count(end)} of ${count(found.length)}` : "No match");
    [previous.disabled, next.disabled] = [start === 0, end === found.length];
  }

  function search({ target }) {
    found = rows.filter((row) => textOf(row).toLowerCase().includes(target.value.toLowerCase()));
    show(0);
  }

  show(0);
  const titles = columns.map(({ title, kind }) => h("th", { class: kind, scope: "col" }, title));
  const stacks = !scrolls && columns.length > MOST_COLUMNS_ON_A_PHONE;
  return [
    h("div", { class: stacks ? "scroller stacks" : "scroller" }, h("table", {}, h("thead", {}, h("tr", {}, titles)), body)),
    rows.length > pageSize && h("div", { class: "row pager" },
      textOf &&
        h("input", { type: "search", placeholder: "Search", "aria-label": "Search", oninput: search }),
      position, previous, next),
  ];
}

/** A cell with a quieter second line. */
export const twoLines = (first, second) => [first, second && h("small", {}, second)];
