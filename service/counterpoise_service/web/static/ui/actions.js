// Controls that do work: they show that they are busy, and show the server's message on failure.

import { blobOf, request, saveFile } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { go, refresh } from "../lib/navigation.js";
import { problem, row } from "./blocks.js";

const TOAST_MS = 6000;
let toastTimer;

export function toast(text, kind = "") {
  const element = document.getElementById("toast");
  fill(element, text).className = kind;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), kind ? 2 * TOAST_MS : TOAST_MS);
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
    fill(outcome);
    attempt(submit, work, (error) => fill(outcome, problem(error)));
  };
  // The browser cannot point at a wrong field that is folded away.
  const unfold = (event) => event.target.closest("details")?.setAttribute("open", "");
  const element = h("form", { class: "stack", onsubmit }, content, outcome, row(submit));
  element.addEventListener("invalid", unfold, { capture: true });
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
