import { get, nullOn, rowsOf } from "../lib/api.js";
import { count, number, percent, probability } from "../lib/format.js";
import { downloadButton } from "../ui/actions.js";
import { card, figures, heading, link, warnings } from "../ui/blocks.js";
import { numberColumn, table, textColumn } from "../ui/table.js";
import { driftCard } from "./model/drift.js";

const [PREVIEW_ROWS, PREVIEW_INPUTS] = [100, 8];

export async function batchView({ id }) {
  const batch = await get(`v1/batches/${id}`);
  const path = `v1/datasets/${batch.dataset_id}`;
  const scored = await get(path).catch(nullOn(404));
  return [
    heading(scored?.name ?? "Scored file",
      link(`models/${batch.model}/use`, "Back to the model"),
      scored && downloadButton("Download scores", `${path}/rows`, "scores.csv", { class: "primary" })),
    figures([
      ["Rows", count(batch.n_rows)],
      ["Flagged", count(batch.n_flagged), `${percent(batch.n_flagged / batch.n_rows)} of the rows`],
      ["Threshold", probability(batch.decision?.threshold)],
      ["Bad rows", count(batch.n_bad_rows)],
    ]),
    warnings(batch.warnings),
    scored && await previewCard(scored, batch.request.keep?.length ?? 0),
    batch.n_bad_rows > 0 && card("Bad rows", "They keep their places, without an answer.", table([
      numberColumn("Row", ({ row }) => count(row)),
      textColumn("Cause", ({ error }) => error),
    ], batch.bad_rows)),
    batch.drift?.columns.length > 0 && driftCard(batch.drift),
  ];
}

async function previewCard(scored, nKept) {
  const asGiven = ({ name }) => textColumn(name, (row) => String(row[name] ?? ""));
  const rounded = ({ name }) => textColumn(name, (row) => number(row[name]));
  const columns = [
    ...scored.columns.slice(nKept).map((answer) => (answer.type === "number" ? rounded : asGiven)(answer)),
    ...scored.columns.slice(0, Math.min(nKept, PREVIEW_INPUTS)).map(asGiven),
  ];
  const rows = await rowsOf(scored.id, 0, PREVIEW_ROWS);
  return card("First rows", null, table(columns, rows, { pageSize: 10 }));
}
