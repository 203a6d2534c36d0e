"""Calibrate other models' scores, beside scikit-learn's sigmoid and isotonic calibration.

uv run python -m benchmarks.scores DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, recall_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import print_row, timed, warm_up_training
from counterpoise import train
from counterpoise.decision import MinRecall, policy_for

TABLES = ("annthyroid", "campaign", "cardio", "churn", "mammography", "mnist")
MOST_ROWS, N_SPLITS, RECALL = 15_000, 3, 0.8


def probabilities(model):
    return lambda X, y, rows: model.fit(X, y).predict_proba(rows)[:, 1]


SCORERS = {
    "balanced logistic regression": probabilities(
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    ),
    "naive Bayes": probabilities(GaussianNB()),
    "random forest": probabilities(RandomForestClassifier(30, random_state=0)),
    "isolation forest": lambda X, y, rows: (
        -IsolationForest(n_estimators=30, random_state=0).fit(X).score_samples(rows)
    ),
}


class Given(ClassifierMixin, BaseEstimator):
    """The one column of its rows is its score."""

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def decision_function(self, X):
        return X[:, 0]

    def predict(self, X):
        return (X[:, 0] > 0) * 1


def trial(scores, y):
    """Calibrate on one half. The losses on the other half, the recall there, and the seconds."""
    (past, later), (truth, answers) = np.array_split(scores, 2), np.array_split(y, 2)
    seconds, trained = timed(lambda: train({"score": past, "y": truth}, "y", score="score"))
    model, rows = trained.model, {"score": later}
    chances = [model.predict_proba(rows)[:, model.positive]]
    for method in ("sigmoid", "isotonic"):
        peer = CalibratedClassifierCV(FrozenEstimator(Given().fit(past, truth)), method=method)
        chances.append(peer.fit(past[:, None], truth).predict_proba(later[:, None])[:, 1])
    # Isotonic calibration gives exact zeros, and one of them on a rare row would decide its loss.
    losses = [log_loss(answers, each.clip(1e-4, 1 - 1e-4)) for each in chances]
    recall = recall_score(answers, model.predict(rows, policy_for(model, MinRecall(value=RECALL))))
    # The halves then change places, so that one's being easier does not pass for a biased report.
    back = train({"score": later, "y": answers}, "y", score="score")
    tested = back.model.predict_proba({"score": past})[:, back.model.positive].clip(1e-4, 1 - 1e-4)
    reported = trained.report.metrics["log_loss"].value * back.report.metrics["log_loss"].value
    return *losses, np.sqrt(reported * losses[0] / log_loss(truth, tested)), recall, seconds


def main(folder):
    warm_up_training()
    results = {name: [] for name in SCORERS}
    for table in TABLES:
        frame = pl.read_parquet(Path(folder) / "binary" / f"{table}.parquet")
        X = frame.drop("target").select(pl.selectors.numeric()).to_numpy().astype(float)
        for seed in range(N_SPLITS):
            order = np.random.default_rng(seed).permutation(frame.height)[:MOST_ROWS]
            first, rest = np.split(order, [len(order) // 3])
            y = frame["target"].to_numpy()
            for name, scorer in SCORERS.items():
                results[name].append(trial(scorer(X[first], y[first], X[rest]), y[rest]))
    print_row("Scores", "Sigmoid", "Isotonic", "Reported", "Recall met", "Seconds")
    for name, found in results.items():
        ours, *others, recalls, seconds = np.array(found).T
        ratios = (float(np.exp(np.log(other / ours).mean())) for other in others)
        met = f"{(recalls >= RECALL).sum()} of {len(found)}"
        print_row(name, *ratios, met, float(np.median(seconds)))


if __name__ == "__main__":
    main(sys.argv[1])
