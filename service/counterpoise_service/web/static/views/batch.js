import { get, nullOn, rowsOf } from "../lib/api.js";
import { count, csvName, largestFirst, number, percent, probability, quoted } from "../lib/format.js";
import { downloadButton } from "../ui/actions.js";
import { card, figures, heading, link, warnings, worded } from "../ui/blocks.js";
import { numberColumn, table, textColumn } from "../ui/table.js";
import { driftCard } from "./model/drift.js";

const [PREVIEW_ROWS, PREVIEW_INPUTS, MOST_LABELS] = [100, 8, 12];

export async function batchView({ id }) {
  const batch = await get(`v1/batches/${id}`);
  const path = `v1/datasets/${batch.dataset_id}`;
  const scored = await get(path).catch(nullOn(404));
  const isPartial = Boolean(batch.request.top || batch.request.only_flagged);
  return [
    heading(scored?.name ?? "Scored file",
      link(`models/${batch.model}/use`, "Back to the model"),
      scored && downloadButton("Download scores", `${path}/rows`, csvName(scored.name), { class: "primary" })),
    figures([
      ["Rows", count(batch.n_rows), isPartial && `${count(batch.n_returned)} returned`],
      ...answerCounts(batch),
      batch.decision?.threshold != null && ["Threshold", probability(batch.decision.threshold)],
      ["Bad rows", count(batch.n_bad_rows)],
    ].filter(Boolean)),
    warnings(batch.warnings),
    scored && await previewCard(scored, isPartial + Boolean(batch.request.top)),
    batch.n_bad_rows > 0 && card("Bad rows", isPartial ? "They are left out." : "They keep their places, without an answer.", table([
      numberColumn("Row", ({ row }) => count(row)),
      textColumn("Cause", ({ error }) => worded(error)),
    ], batch.bad_rows)),
    batch.drift?.columns.length > 0 && driftCard(batch.drift),
  ];
}

/** With more than two classes, the rows given one of them are not the whole story. */
function answerCounts({ n_by_label: counts = {}, n_flagged, n_rows }) {
  const given = largestFirst(counts).map(([label, n]) => [`Given ${quoted(label)}`, n]);
  return (given.length > 2 ? given.slice(0, MOST_LABELS) : [["Flagged", n_flagged]])
    .map(([name, n]) => [name, count(n), percent(n / n_rows)]);
}

/** The result has `nLeading` columns such as `row`, then the kept ones, then the answers. */
async function previewCard(scored, nLeading) {
  const firstAnswer = scored.columns.findLastIndex(({ name }) => name === "label" || name === "value");
  const asGiven = ({ name }) => textColumn(name, (row) => String(row[name] ?? ""));
  const rounded = ({ name }) => textColumn(name, (row) => number(row[name]));
  const columns = [
    ...scored.columns.slice(0, nLeading).map(asGiven),
    ...scored.columns.slice(firstAnswer).map((answer) => (answer.type === "number" ? rounded : asGiven)(answer)),
    ...scored.columns.slice(nLeading, Math.min(firstAnswer, nLeading + PREVIEW_INPUTS)).map(asGiven),
  ];
  const rows = await rowsOf(scored.id, 0, PREVIEW_ROWS);
  return card("First rows", null, table(columns, rows, { pageSize: 10, scrolls: true }));
}
