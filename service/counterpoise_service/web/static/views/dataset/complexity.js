import { bars } from "../../charts/bars.js";
import { legend } from "../../charts/plot.js";
import { h } from "../../lib/dom.js";
import { classKey, fixed, quoted } from "../../lib/format.js";
import { card } from "../../ui/blocks.js";

const FAMILIES = {
  "Overlap of columns": {
    F1: "Means, best column",
    F1v: "Means, best direction",
    F2: "Volume of the overlap",
    F3: "Overlap in the best column",
    F4: "Overlap in all columns",
  },
  Neighbourhoods: {
    N1: "Rows on the border",
    N2: "Distance to classmates",
    N3: "Nearest-neighbour errors",
    N4: "Errors between classmates",
    T1: "Spheres to cover",
    LSC: "Nearness of other classes",
  },
  "Linearity and balance": {
    L1: "Linear error distance",
    L2: "Linear error rate",
    L3: "Errors between classmates",
    C1: "Imbalance by entropy",
    C2: "Imbalance by ratio",
  },
  Sparseness: {
    density: "Few close classmates",
    clsCoef: "Loose clusters",
    hubs: "Few hubs",
    T2: "Features per row",
    T3: "Components per row",
    T4: "Components per column",
  },
};

/** Whole-table values mostly describe the largest class, so the rare one's go first. */
export function complexityCard({ complexity, complexity_by_class: byClass, positive }) {
  const own = byClass[classKey(positive, byClass)] ?? {};
  const family = ([title, measures]) =>
    h("div", { class: "stack tight" }, h("h3", {}, title), bars(Object.entries(measures).map(([name, meaning]) => {
      const value = own[name] ?? complexity[name];
      return {
        name: [h("b", {}, name), " ", meaning],
        hint: `${meaning}. Whole table: ${fixed(complexity[name])}`,
        value,
        text: fixed(value),
        kind: own[name] == null ? "common" : "rare-class",
      };
    }), { most: 1 }));
  return card("Complexity", "Higher is harder.",
    h("div", { class: "columns measures" }, Object.entries(FAMILIES).map(family)),
    legend([["rare-class", `${quoted(positive)} against the rest`], ["common", "whole table"]]));
}
