// Shows the view that the address names. A view is an async function that returns its nodes.

import { get } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { currentPlace } from "./lib/navigation.js";
import { heading, link, problem } from "./ui/blocks.js";
import { chartsDrawn } from "./ui/chart.js";
import { batchView } from "./views/batch.js";
import { datasetView, resultView, RESULT_COLLECTIONS } from "./views/dataset/page.js";
import { evaluationView } from "./views/evaluation.js";
import { homeView } from "./views/home.js";
import { jobView } from "./views/job.js";
import { keyView } from "./views/key.js";
import { modelView } from "./views/model/page.js";
import { streamView } from "./views/stream/page.js";

const VIEWS = new Map([
  ["", homeView],
  ["key", keyView],
  ["datasets", datasetView],
  ["jobs", jobView],
  ["models", modelView],
  ["streams", streamView],
  ["batches", batchView],
  ["evaluations", evaluationView],
  ...RESULT_COLLECTIONS.map((collection) => [collection, resultView]),
]);

const main = document.querySelector("main");
let visit;
let shownPath;

async function nodesOf(place) {
  try {
    const view = VIEWS.get(place.collection);
    if (!view) throw new Error("There is no such page.");
    return await view(place);
  } catch (error) {
    if (error.status === 401 || error.status === 403) return keyView({ refusal: error });
    return [
      heading("This page cannot be shown"),
      problem(error),
      h("p", {}, link("", "Back to the start")),
    ];
  }
}

async function show() {
  visit?.abort();
  visit = new AbortController();
  const place = { ...currentPlace(), signal: visit.signal };
  main.ariaBusy = "true";
  const nodes = await nodesOf(place);
  await chartsDrawn();
  if (place.signal.aborted) return;

  const focusedId = document.activeElement.id;
  main.replaceChildren(h("div", { class: "stack" }, nodes));
  main.ariaBusy = "false";
  const title = main.querySelector("h1");
  document.title = `${title.textContent} · Counterpoise`;
  if (place.path !== shownPath) scrollTo(0, 0);
  (document.getElementById(focusedId) ?? title).focus({ preventScroll: true });
  shownPath = place.path;
}

async function showAccount() {
  const me = await get("v1/me").catch(() => null);
  const account = document.getElementById("account");
  account.hidden = !me?.name;
  account.textContent = me?.name ? `${me.name} · ${me.project}` : "";
}

addEventListener("hashchange", show);
addEventListener("keychange", showAccount);
// A file dropped beside its target would otherwise replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
show();
showAccount();
