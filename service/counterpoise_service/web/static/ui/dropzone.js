import { watchUpload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { attempt } from "./actions.js";
import { folded } from "./blocks.js";
import { fields } from "./fields.js";
import { clearProblems, showProblem } from "./problems.js";

const detected = (schema) => ({ ...schema, unset: "detect" });
export const READ_OPTIONS = {
  separator: detected({ enum: [",", ";", "\t", "|"], nameOf: (mark) => mark.trim() || "tab" }),
  decimal: detected({ enum: [".", ","] }),
  header: detected({ type: "boolean" }),
  day_first: detected({ type: "boolean" }),
  skip_rows: detected({ type: "integer", minimum: 0 }),
  sheet: detected({ type: "string" }),
  encoding: detected({ type: "string" }),
  missing: { type: "string", unset: "such as -999" },
  placeholders: detected({ type: "boolean" }),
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

  const progress = h("progress", { "aria-label": "Upload", hidden: true });

  function show(file, share) {
    const text = `${share < 1 ? "Sending" : "Reading"} ${file.name}…`;
    if (title.textContent !== text) fill(title, text);
    if (share < 1) progress.value = share;
    else progress.removeAttribute("value");
  }

  async function take(file) {
    if (!file) return;
    // Its options are elsewhere in the card.
    const scope = zone.closest(".card");
    await attempt(zone, async () => {
      clearProblems(scope);
      watchUpload(file, (share) => show(file, share));
      show(file, 0);
      progress.hidden = false;
      try {
        await work(file);
      } finally {
        progress.hidden = true;
        fill(title, prompt);
      }
    }, (error) => showProblem(error, scope, outcome));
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
  }, input, title, h("span", { class: "muted" }, formats), progress);
  return [zone, outcome];
}
