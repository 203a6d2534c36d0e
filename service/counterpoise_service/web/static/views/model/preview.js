// What a change would do, shown while it is being chosen and before it is saved.

import { fill, h } from "../../lib/dom.js";
import { probability } from "../../lib/format.js";
import { metricFormat, metricName } from "../../lib/metrics.js";
import { warnings } from "../../ui/blocks.js";
import { clearProblems, showProblem } from "../../ui/problems.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";

const PAUSE_MS = 250;

/**
 * A place for the answers of `ask`, which `update` calls once typing pauses. An answer has
 * `warnings`, and `before` and `after`, each a threshold and metrics. Null shows nothing.
 */
export function preview(model, ask) {
  const node = h("div", { class: "outcome stack", "aria-live": "polite" });
  let timer;
  let latest = 0;

  async function show() {
    const turn = ++latest;
    const { found, error } = await ask().then((found) => ({ found }), (error) => ({ error }));
    if (turn !== latest) return;
    clearProblems(node.closest(".card"));
    fill(node, found && effect(model, found));
    if (error) showProblem(error, node.closest(".card"), node);
  }

  function update() {
    clearTimeout(timer);
    timer = setTimeout(show, PAUSE_MS);
  }

  return { node, update };
}

function effect({ task }, found) {
  const names = ["precision", "recall"].map((name) => (task === "regression" ? `alert_${name}` : name));
  const rows = [
    ["Threshold", ({ threshold }) => probability(threshold)],
    ...names.map((name) => [metricName(name), ({ metrics }) => metricFormat(name)(metrics[name]?.value)]),
  ];
  return [
    table([
      textColumn("Preview", ([title]) => title),
      numberColumn("Now", ([, cell]) => cell(found.before)),
      numberColumn("If saved", ([, cell]) => cell(found.after)),
    ], rows),
    warnings(found.warnings),
  ];
}
