// Figures and names as people read them. An undefined figure is a dash.

const MOST_LABEL_LENGTH = 40;

function formatter(options) {
  const { format } = new Intl.NumberFormat("en", { signDisplay: "negative", ...options });
  return (value) => (value == null ? "–" : format(value));
}

/** At least `digits` of a number, and a power of ten where it would otherwise be mostly zeros. */
function significant(digits) {
  const limits = { maximumSignificantDigits: digits };
  const plain = formatter({ ...limits, maximumFractionDigits: 0, roundingPriority: "morePrecision" });
  const power = formatter({ ...limits, notation: "scientific" });
  return (value) => {
    const size = Math.abs(value);
    return size >= 1e9 || (size > 0 && size < 1e-5) ? power(value).toLowerCase() : plain(value);
  };
}

export const count = formatter({ maximumFractionDigits: 0 });
export const fixed = formatter({ minimumFractionDigits: 3, maximumFractionDigits: 3 });
export const number = significant(3);
export const precise = significant(6);
const abbreviated = formatter({ notation: "compact", maximumSignificantDigits: 6 });
export const compact = (value) => (Math.abs(value) >= 1e4 && Math.abs(value) < 1e15 ? abbreviated : precise)(value);
export const probability = (value) => (value > 0.99 ? precise : number)(value);
const rounded = formatter({
  style: "percent",
  maximumSignificantDigits: 2,
  maximumFractionDigits: 1,
  roundingPriority: "morePrecision",
});
export function percent(share) {
  if (share > 0 && share < 1e-5) return "<0.001%";
  return share >= 0.9995 && share < 1 ? ">99.9%" : rounded(share);
}

export const signed = (value, format = number) => (value > 0 ? "+" : "") + format(value);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const when = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/** `time_budget` as `Time budget`. Only for the service's own names. */
export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** A user's name or label, short enough for a heading. Long ones often differ only at the end. */
export function brief(label, most = MOST_LABEL_LENGTH) {
  const letters = [...String(label)];
  if (letters.length <= most) return String(label);
  const tail = Math.floor(most / 4);
  return [...letters.slice(0, most - tail - 1), "…", ...letters.slice(-tail)].join("");
}

/** The name under which to save a dataset's rows. */
export const csvName = (name) => `${name.replace(/\.(csv|tsv|txt|xlsx|parquet|arrow|jsonl?|arff|dat)(\.gz)?\b/i, "")}.csv`;

export const quoted = (label) => `“${brief(label)}”`;

/** An object's entries, the largest first. JavaScript reorders keys that look like numbers. */
export const largestFirst = (object) =>
  Object.entries(object).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));

/** The key under which `byClass` holds a label. JSON does not tell 1 from 1.0, but keys do. */
export const classKey = (label, byClass) =>
  Object.hasOwn(byClass, String(label))
    ? String(label)
    : Object.keys(byClass).find((key) => Number(key) === label);

export const pipelineName = ({ resampler, learner = { name: "gradient_boosting" }, weighting }) =>
  [resampler?.name, (weighting ? "weighted " : "") + learner.name]
    .filter((name) => name && name !== "none").join(" + ");

export function settings(params = {}) {
  const shown = (value) =>
    typeof value === "number" ? number(value) : JSON.stringify(value).replaceAll('"', "");
  return Object.entries(params).map(([name, value]) => `${name} ${shown(value)}`).join(", ");
}
