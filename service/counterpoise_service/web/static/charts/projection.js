import { brief } from "../lib/format.js";
import { legend, plot } from "./plot.js";

const MOST_TITLE_LENGTH = 54;

/**
 * Rows on two axes. A group is `{kind, name, holds}`; a row joins the last group that holds it,
 * and later groups are drawn on top. `framed` are the rows that set the axes' ranges.
 */
export function projection({ points, x_columns, y_columns }, groups, framed = points) {
  const members = Map.groupBy(points, (point) => groups.findLast(({ holds }) => holds(point)));
  const drawn = groups.filter((group) => members.has(group));
  const [x, y] = [axis(x_columns, framed, "x"), axis(y_columns, framed, "y")];
  const { node } = plot({ label: "The rows on two axes", x, y, width: 500, height: 360 }, (pen) =>
    drawn.map((group) => members.get(group).map((point) =>
      pen.dot(x.clamp(point.x), y.clamp(point.y), group.kind === "rest" ? 2.4 : 3.2, group.kind,
        `Row ${point.row}: ${point.label}`))));
  return [node, legend(drawn.map(({ kind, name }) => [kind, brief(name)]))];
}

/** A few stray rows would squeeze the rest into a corner, so they are drawn at the edge. */
function axis(columns, points, name) {
  const values = points.map((point) => point[name]).sort((a, b) => a - b);
  const stray = Math.floor(values.length / 200);
  const [first, last] = [values[stray], values.at(-1 - stray)];
  const span = last - first || 1;
  const low = Math.max(values[0], first - span / 2);
  const high = Math.min(values.at(-1), last + span / 2);
  return {
    title: columns.map((column) => brief(column, MOST_TITLE_LENGTH / columns.length)).join(", "),
    domain: [low - span / 25, high + span / 25],
    isBare: true,
    clamp: (value) => Math.min(Math.max(value, low), high),
  };
}
