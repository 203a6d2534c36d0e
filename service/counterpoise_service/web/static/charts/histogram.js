import { brief } from "../lib/format.js";
import { plot } from "./plot.js";

/** A numeric target's rows by value, up to `most`. `more` draws on top, as for `plot`. */
export function histogram(target, { bin_edges: edges, rare_ranges }, counts, most, more = () => null) {
  const isRare = (value) =>
    rare_ranges.some(([low, high]) => value >= (low ?? -Infinity) && value <= (high ?? Infinity));
  const axes = {
    label: "The target's histogram",
    x: { title: brief(target), domain: [edges[0], edges.at(-1)] },
    y: { title: "Rows", domain: [0, most] },
    width: 520,
    height: 280,
  };
  return plot(axes, (pen) => [
    counts.map((n, at) =>
      pen.bar(edges[at], edges[at + 1], n, isRare((edges[at] + edges[at + 1]) / 2) ? "rare-class" : "rest")),
    more(pen),
  ]).node;
}
