// Two axes and what is drawn between them. Colours are classes, set in charts.css.

import { h, svg } from "../lib/dom.js";
import { compact } from "../lib/format.js";

const MARGIN = { left: 56, right: 14, top: 10, bottom: 42 };

/**
 * An axis is `{title, domain, format, isBare}`, by default from 0 to 1. `draw` gets the pen and
 * returns marks.
 */
export function plot({ label, x, y, width, height }, draw) {
  const [left, right] = [y.isBare ? 26 : MARGIN.left, width - MARGIN.right];
  const [top, bottom] = [MARGIN.top, height - (x.isBare ? 26 : MARGIN.bottom)];
  const [toX, toY] = [scale(x, left, right), scale(y, bottom, top)];
  const text = (content, attributes) => svg("text", attributes, content);
  const grid = (x1, y1, x2, y2) => svg("line", { class: "grid", x1, y1, x2, y2 });
  const middle = { "text-anchor": "middle", class: "title" };

  const pen = {
    line: (points, kind) => svg("polyline", {
      class: `line ${kind}`,
      points: points.map(([a, b]) => `${toX(a)},${toY(b)}`).join(" "),
    }),
    dot: (a, b, r, kind, hint) =>
      svg("circle", { class: `dot ${kind}`, cx: toX(a), cy: toY(b), r }, hint && svg("title", {}, hint)),
    bar: (from, to, value, kind) => svg("rect", {
      class: `bar ${kind}`,
      x: toX(from), y: toY(value), width: toX(to) - toX(from), height: bottom - toY(value),
    }),
  };
  const kind = width > 400 ? "plot wide" : "plot";
  const node = svg("svg", { class: kind, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    ticks(x).map(([at, name]) => [
      grid(toX(at), top, toX(at), bottom),
      text(name, { x: toX(at), y: bottom + 17, "text-anchor": "middle" }),
    ]),
    ticks(y).map(([at, name]) => [
      grid(left, toY(at), right, toY(at)),
      text(name, { x: left - 7, y: toY(at) + 4, "text-anchor": "end" }),
    ]),
    svg("path", { class: "axis", d: `M${left} ${top}V${bottom}H${right}` }),
    text(x.title, { ...middle, x: (left + right) / 2, y: height - 6 }),
    text(y.title, { ...middle, transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` }),
    draw(pen));

  /** Add a dot, and return what moves it. */
  function marker() {
    const dot = node.appendChild(pen.dot(0, 0, 6.5, "marker"));
    return (a, b) => {
      dot.setAttribute("cx", toX(a));
      dot.setAttribute("cy", toY(b));
    };
  }
  return { node, marker };
}

/** Each item is `[kind, name]`. */
export const legend = (items, layout = "") =>
  h("ul", { class: `legend ${layout}` }, items.map(([kind, name]) => h("li", { class: kind }, name)));

function scale({ domain: [low, high] = [0, 1] }, from, to) {
  return (value) => Math.round(10 * (from + ((value - low) / (high - low || 1)) * (to - from))) / 10;
}

/** About five round values, each with its text. */
function ticks({ domain: [low, high] = [0, 1], format = compact, isBare }) {
  if (isBare || high <= low) return [];
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (factor * power) <= 6);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => (first + at) * step).map((at) => [at, format(at)]);
}
