import { bars } from "../../charts/bars.js";
import { h } from "../../lib/dom.js";
import { count, fixed, percent } from "../../lib/format.js";
import { card, muted, sentences, warnings } from "../../ui/blocks.js";

// A stability index from which a change is commonly called large.
const LARGE_PSI = 0.25;

export function driftCard({ n_rows, columns, rare_share: share, findings, warnings: unchecked }) {
  const now = share?.estimate.value;
  const shares = now != null &&
    muted(`About ${percent(now)} of the rows are rare, against ${percent(share.training)} in training.`);
  return card("Drift", `How far each column of ${count(n_rows)} rows has moved from training, as a stability index.`,
    warnings(unchecked),
    sentences(findings) || (columns.length > 0 && h("p", { class: "verdict" }, "Nothing has drifted.")),
    shares,
    columns.length > 0 && bars(columns.map(({ name, psi, has_drifted }) => ({
      name, value: psi, text: fixed(psi), kind: has_drifted ? "rare-class" : "common",
    })), { most: Math.max(LARGE_PSI, columns[0].psi) }));
}
