// Figures by period, as bars or as lines.

import { legend, plot } from "../../charts/plot.js";
import { moment } from "./list.js";

const DAY_MS = 86_400_000;

/** Each series is `{name, kind, value}`, whose `value` of a period may be null. */
export function timeline(label, { period, periods }, series, { asLines, top } = {}) {
  const isDated = typeof periods[0].start === "string";
  const starts = periods.map(({ start }) => (isDated ? Date.parse(start) / DAY_MS : start));
  const domain = [starts[0], starts.at(-1) + period];
  const dayOrHour = (days) => {
    const text = new Date(Math.round(days * DAY_MS)).toISOString();
    return domain[1] - domain[0] > 4 ? text.slice(0, 10) : text.slice(5, 16).replace("T", " ");
  };
  const x = { title: isDated ? "Time of the event, UTC" : "Time of the event", domain, format: isDated ? dayOrHour : undefined };
  const highest = top ?? Math.max(1, ...series.flatMap(({ value }) => periods.map(value)));

  function marks(pen, { name, kind, value }) {
    const known = periods.map((each, at) => [starts[at], value(each), each]).filter(([, y]) => y != null);
    if (!asLines) return known.map(([start, y]) => pen.bar(start, start + period, y, kind));
    return [
      pen.line(known.map(([start, y]) => [start + period / 2, y]), kind),
      known.map(([start, y, each]) => pen.dot(start + period / 2, y, 3, kind, `${name} from ${moment(each.start)}`)),
    ];
  }

  const chart = plot({ label, x, y: { title: label, domain: [0, highest] }, width: 560, height: 270 },
    (pen) => series.map((each) => marks(pen, each)));
  return [chart.node, legend(series.map(({ kind, name }) => [kind, name]))];
}
