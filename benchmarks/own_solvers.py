"""Our SVM solver and network against scikit-learn's, on the same prepared rows."""

import argparse
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import average_precision_score
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from benchmarks.harness import print_row, timed
from benchmarks.quality.tables import halves
from counterpoise.learners import NetworkClassifier
from counterpoise.learners.base import Deadline
from counterpoise.learners.preparing import fit_preparation
from counterpoise.learners.svm.estimators import natural_gamma
from counterpoise.learners.svm.primal import solve_primal
from counterpoise.tables import Encoder, as_table

TABLES = ("yeast4", "churn", "mammography", "mnist", "campaign", "cover")
N_LANDMARKS, MOST_ROWS, MOST_EXACT_ROWS = 200, 50_000, 6000


def prepared(folder, name):
    """Standardized training and test rows, as (X, y, X_test, y_test)."""
    training, test = (as_table(half[:MOST_ROWS]) for half in halves(folder, f"binary/{name}"))
    encoder = Encoder.fit(training, ["target"])
    y, y_test = (part.frame["target"].to_numpy().astype(np.intp) for part in (training, test))
    preparation, X = fit_preparation(
        encoder.transform(training.frame), y, categorical=encoder.categorical, n_classes=2
    )
    return X, y, preparation.transform(encoder.transform(test.frame)), y_test


def svm(X, y, X_test, y_test):
    gamma, costs = natural_gamma(X, np.ones(len(y))), compute_sample_weight("balanced", y)
    mapping = Nystroem(gamma=gamma, n_components=N_LANDMARKS, random_state=0).fit(X)
    rows, test = mapping.transform(X), mapping.transform(X_test)
    bounds = np.where(y, 1.0, -np.inf), np.where(y, np.inf, -1.0)
    singles = rows.astype(np.float32)
    for C in (0.2, 30.0):
        seconds, (w, _, _) = timed(
            lambda C=C: solve_primal(singles, *bounds, C * costs, Deadline(None)), 2
        )
        ours = seconds, average_precision_score(y_test, test @ w)
        # liblinear halves the penalty on the weights.
        peers = {
            "LinearSVC": (LinearSVC(C=C / 2, dual=False, tol=1e-3), rows, test),
            "SGDClassifier": (SGDClassifier(alpha=1 / (C * len(y)), random_state=0), rows, test),
        }
        if len(y) <= MOST_EXACT_ROWS:
            peers["SVC"] = SVC(C=C, gamma=gamma), X, X_test
        for name, (peer, seen, new) in peers.items():
            peer_seconds, _ = timed(lambda p=peer, s=seen: p.fit(s, y, sample_weight=costs))
            precision = average_precision_score(y_test, peer.decision_function(new))
            yield f"{name}, C={C:g}", peer_seconds, precision, *ours


def network(X, y, X_test, y_test):
    def measure(model):
        seconds, _ = timed(lambda: model.fit(X, y))
        return seconds, average_precision_score(y_test, model.predict_proba(X_test)[:, 1])

    NetworkClassifier(effort=0.01).fit(X, y)
    ours = np.mean([measure(NetworkClassifier(random_state=seed)) for seed in range(3)], axis=0)
    # Our layers, batches, rate and penalty, and then scikit-learn's own choices.
    alike = {"batch_size": 128, "learning_rate_init": 0.006, "alpha": 2 * 128 / len(y)}
    passes = max(round(max(2.5 * len(y) ** 0.7, 250) * 128 / len(y)), 1)
    peers = {
        "MLP, equal steps": alike | {"max_iter": passes, "n_iter_no_change": passes},
        "MLP, early stopping": {"early_stopping": True},
    }
    for name, settings in peers.items():
        runs = [measure(MLPClassifier((48, 48), random_state=s, **settings)) for s in range(3)]
        yield name, *np.mean(runs, axis=0), *ours


def main():
    parts = {"svm": svm, "network": network}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=list(parts))
    given = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    print_row("Table", "Rows", "Peer", "Peer s", "AP", "Our s", "AP", "Speed-up")
    for name in TABLES:
        rows = prepared(given.folder, name)
        for part in given.parts:
            for peer, *figures in parts[part](*rows):
                speed_up = f"{figures[0] / figures[2]:.1f}x"
                print_row(name, f"{len(rows[1]):,}", peer, *figures, speed_up)


if __name__ == "__main__":
    main()
