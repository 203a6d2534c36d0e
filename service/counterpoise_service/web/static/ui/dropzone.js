import { fill, h } from "../lib/dom.js";
import { attempt } from "./actions.js";
import { folded, problem } from "./blocks.js";
import { fields } from "./fields.js";

const detected = (schema) => ({ ...schema, unset: "detect" });
export const READ_OPTIONS = {
  separator: detected({ enum: [",", ";", "\t", "|"], nameOf: (mark) => mark.trim() || "tab" }),
  decimal: detected({ title: "Decimal mark", enum: [".", ","] }),
  header: detected({ title: "First row is a header", type: "boolean" }),
  day_first: detected({ title: "Dates have the day first", type: "boolean" }),
  skip_rows: detected({ type: "integer", minimum: 0 }),
  sheet: detected({ type: "string" }),
  encoding: detected({ type: "string" }),
  missing: { title: "Also means a gap", type: "string", unset: "such as -999" },
  placeholders: detected({ title: "Plain placeholders are gaps", type: "boolean" }),
};

/** Hands `work` a table's file and the options to read it with, among them any `more`. */
export function tableDropzone(prompt, work, more = {}) {
  const options = fields({ ...more, ...READ_OPTIONS });
  return [
    dropzone(prompt, (file) => work(file, options.read()), "CSV, TSV, Excel, Parquet, Arrow, JSON or ARFF"),
    folded("Options", options.node),
  ];
}

/** Takes a file by drop, click or keyboard, and hands it to `work`. */
export function dropzone(prompt, work, formats) {
  const title = h("strong", { "aria-live": "polite" }, prompt);
  const outcome = h("div", { class: "outcome" });

  async function take(file) {
    if (!file) return;
    await attempt(zone, () => {
      fill(title, `Reading ${file.name}…`);
      fill(outcome);
      return work(file).finally(() => fill(title, prompt));
    }, (error) => fill(outcome, problem(error)));
    input.value = "";
  }

  const input = h("input", { type: "file", class: "unseen", onchange: () => take(input.files[0]) });
  const zone = h("label", {
    class: "dropzone",
    ondragover: () => zone.classList.add("hovered"),
    ondragleave: () => zone.classList.remove("hovered"),
    ondrop(event) {
      zone.classList.remove("hovered");
      take(event.dataTransfer.files[0]);
    },
  }, input, title, h("span", { class: "muted" }, formats));
  return [zone, outcome];
}
