import { h } from "../../lib/dom.js";
import { count, fixed, percent } from "../../lib/format.js";
import { card, muted, problem, sentences, warnings } from "../../ui/blocks.js";
import { bars } from "../../ui/chart.js";

// A stability index from which a change is commonly called large.
const LARGE_PSI = 0.25;

/** A silent model is an alarm, and other findings are a list. False if there are none. */
export const findingsList = (findings) => findings.length > 0 && [
  findings.filter(({ code }) => code === "model_silent").map(problem),
  sentences(findings.filter(({ code }) => code !== "model_silent").map(({ message }) => message)),
];

export function driftCard({ n_rows, columns, rare_share: share, finding_details: findings, warnings: unchecked }) {
  const now = share?.estimate.value;
  const shares = now != null &&
    muted(`About ${percent(now)} of the rows are rare, against ${percent(share.training)} in training.`);
  return card("Drift", `How far each column of ${count(n_rows)} rows has moved from training, as a stability index.`,
    findingsList(findings) || (columns.length > 0 && h("p", { class: "verdict" }, "Nothing has drifted.")),
    shares,
    warnings(unchecked),
    columns.length > 0 && bars(columns.map(({ name, psi, has_drifted, changes }) => ({
      name: has_drifted ? `${name}: ${changes.join(", ")}` : name,
      value: psi,
      text: fixed(psi),
      colour: has_drifted ? "rare-class" : "common",
    })), { most: Math.max(LARGE_PSI, ...columns.map(({ psi }) => psi)) }));
}
