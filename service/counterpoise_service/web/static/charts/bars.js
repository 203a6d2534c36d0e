// Horizontal bars. They are HTML rather than SVG, so that long names fit any width.

import { h } from "../lib/dom.js";
import { count, largestFirst, percent, sum } from "../lib/format.js";
import { folded } from "../ui/blocks.js";

const SHOWN_CLASSES = 8;

const piece = (share, kind, left = 0, title = null) =>
  h("i", {
    class: kind,
    title,
    style: { width: `${100 * Math.min(share, 1)}%`, left: `${100 * left}%` },
  });

const line = ({ name, text, hint }, ...pieces) =>
  h("li", { title: hint ?? name },
    h("span", {}, name), h("span", { class: "track" }, pieces), h("span", {}, text));

function firstFew(lines, most) {
  const shown = lines.length > most + 2 ? most : lines.length;
  const listed = (some) => h("ul", { class: "bars" }, some);
  return [
    listed(lines.slice(0, shown)),
    lines.length > shown && folded(`${count(lines.length - shown)} more`, listed(lines.slice(shown))),
  ];
}

const largest = (items) => Math.max(...items.map(({ value }) => Math.abs(value))) || 1;

/** Each item is `{name, value, text}`, and may have a colour `kind` and a `hint`. */
export const bars = (items, { most = largest(items), shown = 12 } = {}) =>
  firstFew(items.map((item) => line(item, piece(item.value / most, item.kind ?? "common"))), shown);

/** Values above zero go right from the middle, and the others left. */
export function signedBars(items) {
  const most = 2 * largest(items);
  const toSide = ({ value }) =>
    value > 0 ? piece(value / most, "rare-class", 0.5) : piece(-value / most, "common", 0.5 + value / most);
  return firstFew(items.map((item) => line(item, toSide(item))), 10);
}

/** Each item's `shares`, by colour kind, fill its bar. */
export function stackedBars(items) {
  const pieces = (shares) => Object.entries(shares).map(([kind, share], at) =>
    piece(share, kind, sum(Object.values(shares).slice(0, at)), `${kind}: ${percent(share)}`));
  return firstFew(items.map((item) => line(item, pieces(item.shares))), SHOWN_CLASSES);
}

export const meter = (share) => h("span", { class: "track meter" }, piece(share, "common"));

/** Class names, the largest first. Where that would fold the class of interest away, it leads. */
export function classOrder(counts, positive) {
  const names = largestFirst(counts).map(([name]) => name);
  return names.indexOf(positive) < SHOWN_CLASSES ? names : [...new Set([positive, ...names])];
}

/** The rows of each class. `most` puts several charts on one scale. */
export function classBars(names, counts, isRare, most) {
  const total = sum(Object.values(counts));
  return bars(names.map((name) => {
    const value = counts[name] ?? 0;
    const kind = isRare(name) ? "rare-class" : "rest";
    return { name, value, kind, text: `${count(value)} · ${percent(value / total)}` };
  }), { most, shown: SHOWN_CLASSES });
}
