// The server draws every chart, as it does for notebooks and documents. See web/charts.py.

import { get, send } from "../lib/api.js";
import { fill, h, svg } from "../lib/dom.js";
import { problem } from "./blocks.js";

const pending = new Set();

/** Resolves once the charts that have been asked for are in their places. */
export const chartsDrawn = () => Promise.all(pending);

/** Places for the `n` charts that the server draws from these figures. */
export const charts = (name, figures, n) => placesFor(send("POST", `v1/charts/${name}`, figures), n);

export const chart = (name, figures) => charts(name, figures, 1)[0];

export const chartOfModel = (name, model) => placesFor(get(`v1/charts/${name}/${model.id}`), 1)[0];

/** Each item is `{name, value, text}`, and may have a `colour`. */
export const bars = (items, options) => chart("bars", { items, ...options });

/** Move a chart's marker to another of its stops. */
export function mark(place, at) {
  const marker = place.querySelector(".marker");
  if (!marker) return;
  const [x, y] = marker.dataset.stops.split(" ")[at].split(",");
  marker.setAttribute("cx", x);
  marker.setAttribute("cy", y);
}

function placesFor(drawing, n) {
  const places = Array.from({ length: n }, () => h("div", { class: "drawing" }));
  const drawn = drawing
    .then((trees) => trees.forEach((tree, at) => fill(places[at], nodeOf(tree))))
    .catch((error) => fill(places[0], problem(error)))
    .finally(() => pending.delete(drawn));
  pending.add(drawn);
  return places;
}

function nodeOf(tree, parentMaker = h) {
  if (typeof tree === "string") return tree;
  const [tag, attributes, children] = tree;
  const make = tag === "svg" ? svg : parentMaker;
  return make(tag, attributes, children.map((child) => nodeOf(child, make)));
}
