// What the metrics are called, and what each says.

import { fixed, number, words } from "./format.js";

const METRICS = {
  average_precision: ["Average precision", "How well rare rows are ranked; chance is their share"],
  roc_auc: ["ROC AUC", "How often a rare row outranks another; chance is 0.5"],
  precision: ["Precision", "Flagged rows that are right"],
  recall: ["Recall", "Rare rows that are found"],
  specificity: ["Specificity", "Other rows that are left alone"],
  f1: ["F1", "The harmonic mean of precision and recall"],
  g_mean: ["G-mean", "The geometric mean of the classes' recalls"],
  balanced_accuracy: ["Balanced accuracy", "The mean of the classes' recalls"],
  mcc: ["MCC", "The correlation of true and predicted labels"],
  brier: ["Brier score", "The squared error of the probabilities; lower is better"],
  log_loss: ["Log loss", "The surprise at the true labels; lower is better"],
  sera: ["SERA", "The extreme values' squared error, weighted towards rare values; lower is better"],
  rmse: ["RMSE", "The root mean squared error"],
  mae: ["MAE", "The mean absolute error"],
  total_ratio: ["Total ratio", "The predicted total over the true one; 1 is right"],
  rare_rmse: ["RMSE on rare values", "The error where it matters most"],
  ordinary_rmse: ["RMSE on ordinary values", "The error elsewhere"],
  coverage: ["Interval coverage", "Values inside their interval"],
  rare_coverage: ["Coverage of rare values", "Rare values inside their interval"],
  interval_score: ["Interval score", "The intervals' width, plus a price for values outside; lower is better"],
  cost: ["Cost", "What the false alarms and misses cost in all"],
  money_saved: ["Money saved", "Against flagging nothing"],
  money_saved_over_threshold: ["Saved over one threshold", "Against the best single threshold, in hindsight"],
  alert_precision: ["Alert precision", "Alerts that are right"],
  alert_recall: ["Alert recall", "Values past the level that raise an alert"],
  alert_average_precision: ["Alert average precision", "How well values past the level are ranked"],
  alert_brier: ["Alert Brier score", "The squared error of the chance of passing the level"],
  alert_rate: ["Alert rate", "Rows that are flagged"],
  positive_rate: ["Positive rate", "Rows that are truly rare"],
  false_positive_rate: ["False positive rate", "Other rows that are flagged"],
  false_negative_rate: ["False negative rate", "Rare rows that are missed"],
  mean_probability: ["Mean probability", "The positive rate that the model expects"],
  calibration_ratio: ["Observed over expected", "1 if the probabilities are true on average"],
  precision_at_n: ["Precision at N", "Top rows that are truly rare"],
  recall_at_n: ["Recall at N", "Rare rows that are among the top"],
  mean_value: ["Mean value", "The mean of the true values"],
  mean_prediction: ["Mean prediction", "The mean of the predicted values"],
  bias: ["Bias", "Predicted less true, on average"],
};

const MEANINGS_FOR_VALUES = {
  precision: "How useful the predictions of rare values are",
  recall: "How usefully the rare values are predicted",
};

/** The metrics that a search or a comparison can go by, the default first. */
const RANKING_METRICS = {
  classification: [
    "average_precision", "roc_auc", "f1", "g_mean", "balanced_accuracy", "mcc", "brier", "log_loss",
  ],
  regression: ["rmse", "sera", "mae"],
};

export const metricName = (name) => METRICS[name]?.[0] ?? words(name);

export const metricMeaning = (name, task) =>
  (task === "regression" && MEANINGS_FOR_VALUES[name]) || METRICS[name]?.[1];

/** An error can be of any size, and the rest are scores from about 0 to 1. */
export const metricFormat = (name) =>
  (/sera|rmse|mae|interval_score|cost|money|brier|log_loss|mean_|bias|_rate$/.test(name) ? number : fixed);

export function interval(name, { low, high }) {
  const format = metricFormat(name);
  return low == null ? null : `${format(low)} to ${format(high)}`;
}

export function metricSchema(task, usual = RANKING_METRICS[task][0]) {
  return { title: "Metric", enum: RANKING_METRICS[task], default: usual, nameOf: metricName };
}
