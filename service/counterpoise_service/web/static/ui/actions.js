// Controls that do work: they show that they are busy, and show the server's message on failure.

import { blobOf, request, saveFile } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { go, refresh } from "../lib/navigation.js";
import { row, worded } from "./blocks.js";
import { clearProblems, showProblem, unfold } from "./problems.js";

const [TOAST_MS, MS_A_LETTER] = [4000, 60];
let toastTimer;

export function toast(text, kind = "") {
  const element = document.getElementById("toast");
  fill(element, worded(text)).className = kind;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), TOAST_MS + MS_A_LETTER * text.length);
}

/** Run `work`, unless `control` is still busy with the last. */
export async function attempt(control, work, onError) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    onError(error);
  } finally {
    control.ariaBusy = "false";
  }
}

export function button(label, work, attributes = {}) {
  const onclick = (event) =>
    attempt(event.currentTarget, work, (error) => toast(error.message, "failed"));
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export function form(label, work, ...content) {
  const submit = h("button", { class: "primary" }, label);
  const outcome = h("div", { class: "outcome" });
  const onsubmit = (event) => {
    event.preventDefault();
    clearProblems(element);
    attempt(submit, work, (error) => showProblem(error, element, outcome)?.focus());
  };
  const element = h("form", { class: "stack", onsubmit }, content, outcome, row(submit));
  // The browser cannot point at a wrong field that is folded away.
  element.addEventListener("invalid", ({ target }) => unfold(target), { capture: true });
  return element;
}

/** A link could not carry the key, so the file is fetched. */
export const downloadButton = (label, path, name, attributes) =>
  button(label, async () => saveFile(await blobOf(path), name), attributes);

const confirmedDeletion = (label, then) => (path, question) =>
  button(label, async () => {
    if (!confirm(question)) return;
    await request("DELETE", path);
    then();
  }, { class: "danger" });

/** For what the page is about, and for one of the things that it lists. */
export const deleteButton = confirmedDeletion("Delete", () => go(""));
export const removeButton = confirmedDeletion("Remove", refresh);
