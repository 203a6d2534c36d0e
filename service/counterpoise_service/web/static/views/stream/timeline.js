// Figures by period, as bars or as lines.

import { chart } from "../../ui/chart.js";

const DAY_MS = 86_400_000;

/** Each series is `{name, colour, value}`, whose `value` of a period may be null. */
export function timeline(title, { period, periods }, series, { asLines = false, top } = {}) {
  const isDated = typeof periods[0].start === "string";
  const starts = periods.map(({ start }) => (isDated ? Date.parse(start) / DAY_MS : start));
  const known = (value) => periods.map((each, at) => [starts[at], value(each)]).filter(([, y]) => y != null);
  return chart("timeline", {
    x: {
      title: isDated ? "Time of the event, UTC" : "Time of the event",
      low: starts[0],
      high: starts.at(-1) + period,
      ticks: isDated ? "days" : "numbers",
    },
    y: { title, high: top ?? Math.max(1, ...series.flatMap(({ value }) => periods.map((each) => value(each) ?? 0))) },
    period,
    series: series.map(({ colour, name, value }) => [colour, name, known(value)]),
    as_lines: asLines,
  });
}
