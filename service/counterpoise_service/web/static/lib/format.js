// Figures and names as people read them. An undefined figure is a dash.

function formatter(options) {
  const { format } = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? "–" : format(value));
}

export const count = formatter({ maximumFractionDigits: 0 });
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 4 });
export const fixed = formatter({ minimumFractionDigits: 3, maximumFractionDigits: 3 });
export const number = formatter({
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
export const percent = formatter({
  style: "percent",
  maximumSignificantDigits: 2,
  maximumFractionDigits: 1,
  roundingPriority: "morePrecision",
});

export const signed = (value, format = number) => (value > 0 ? "+" : "") + format(value);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const when = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/** `time_budget` as `Time budget`. Only for the service's own names. */
export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** An object's entries, the largest first. JavaScript reorders keys that look like numbers. */
export const largestFirst = (object) =>
  Object.entries(object).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));

/** The key under which `byClass` holds a label. JSON does not tell 1 from 1.0, but keys do. */
export const classKey = (label, byClass) =>
  Object.hasOwn(byClass, String(label))
    ? String(label)
    : Object.keys(byClass).find((key) => Number(key) === label);

export const pipelineName = ({ resampler, learner }) =>
  [resampler?.name, learner.name].filter((name) => name && name !== "none").join(" + ");

export function settings(params = {}) {
  const shown = (value) =>
    typeof value === "number" ? number(value) : JSON.stringify(value).replaceAll('"', "");
  return Object.entries(params).map(([name, value]) => `${name} ${shown(value)}`).join(", ");
}
