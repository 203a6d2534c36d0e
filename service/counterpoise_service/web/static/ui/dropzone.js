import { fill, h } from "../lib/dom.js";
import { attempt } from "./actions.js";
import { problem } from "./blocks.js";

const TABLE_FORMATS = "CSV, TSV, Excel, Parquet, Arrow, JSON or ARFF";

/** Takes a file by drop, click or keyboard, and hands it to `work`. */
export function dropzone(prompt, work, formats = TABLE_FORMATS) {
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
