// The pieces that every view is laid out with.

import { h } from "../lib/dom.js";
import { isOnPage, titleOf } from "../lib/names.js";
import { address } from "../lib/navigation.js";

export const heading = (title, subtitle, ...actions) =>
  h("header", { class: "heading" },
    h("div", {}, h("h1", { tabindex: -1 }, title), subtitle && h("p", { class: "muted" }, subtitle)),
    h("div", { class: "row" }, actions));

export const card = (title, lead, ...content) =>
  h("section", { class: "card", "aria-label": title },
    h("header", {}, h("h2", {}, title), lead && h("p", { class: "muted" }, lead)),
    content);

/** Side by side where there is room. */
export const columns = (...cards) => h("div", { class: "columns" }, cards);

export const row = (...content) => h("div", { class: "row" }, content);
export const muted = (...text) => h("p", { class: "muted" }, text);
export const empty = (text) => h("p", { class: "empty" }, text);
export const badge = (text) => h("span", { class: "badge" }, text);
export const link = (path, text, query) => h("a", { href: address(path, query) }, text);

// What stands in quotes is the user's own, and may hold anything.
const QUOTED_OR_CODE = /((?<!\w)'[^']*'(?!\w)|`[^`]+`)/;

/** The server's sentences set the API's names in backticks. Those of fields become their titles. */
export const worded = (text) => text.split(QUOTED_OR_CODE).map((part, at) => {
  if (at % 2 === 0 || part[0] !== "`") return part;
  const name = part.slice(1, -1);
  return isOnPage(name) ? `“${titleOf(name)}”` : h("code", {}, name);
});

export const problem = ({ message }) => h("p", { class: "problem", role: "alert" }, worded(message));

export const folded = (summary, ...content) =>
  h("details", {}, h("summary", {}, summary), h("div", { class: "stack" }, content));

export const sentences = (texts, kind = "sentences") =>
  texts.length > 0 && h("ul", { class: kind }, texts.map((text) => h("li", {}, worded(text))));

const MOST_WARNINGS = 4;

export function warnings(given) {
  const texts = [...new Set(given)];
  return [
    sentences(texts.slice(0, MOST_WARNINGS), "warnings"),
    texts.length > MOST_WARNINGS &&
      folded(`${texts.length - MOST_WARNINGS} more`, sentences(texts.slice(MOST_WARNINGS), "warnings")),
  ];
}

/** Each figure is `[name, value, note]`. */
export const figures = (items, kind = "tiles") =>
  h("dl", { class: `figures ${kind}` }, items.map(([name, value, note]) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, value), note && h("dd", { class: "muted" }, note))));

/** Each tab is `[name, label, href]`. */
export const tabs = (items, current) =>
  h("nav", { class: "tabs", "aria-label": "Views" }, items.map(([name, label, href]) =>
    h("a", { id: `tab-${name}`, href, "aria-current": name === current && "page" }, label)));
