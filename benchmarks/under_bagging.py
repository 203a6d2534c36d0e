"""Under-bagging against imbalanced-learn's BalancedBaggingClassifier, with the same members."""

from imblearn.ensemble import BalancedBaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import print_row, timed
from counterpoise.learners import UnderBaggingClassifier
from tests.fixtures.tables import rare_table

N_MEMBERS, N_TEST = 25, 50_000
TABLES = ((2000, 0.05), (100_000, 0.01), (100_000, 0.05), (1_000_000, 0.002))
# Without a member, each side grows its own unpruned Gini trees on all features.
MEMBERS = {
    "default tree": None,
    "scikit-learn tree": DecisionTreeClassifier(),
    "scikit-learn logistic": LogisticRegression(),
}


def run(bagging, X, y):
    """The seconds of a fit, and its average precision on other rows."""
    seconds, _ = timed(lambda: bagging.fit(X[N_TEST:], y[N_TEST:]), 3 if len(y) < 100_000 else 1)
    return seconds, average_precision_score(y[:N_TEST], bagging.predict_proba(X[:N_TEST])[:, 1])


def main():
    X, y = rare_table(2000, rare_share=0.05, seed=1)
    print(
        f"First fit in this process: {timed(lambda: UnderBaggingClassifier().fit(X, y))[0]:.2f} s"
    )
    print_row("Rows", "Rare", "Members", "Peer s", "AP", "Our s", "AP", "Speed-up")
    for n_rows, share in TABLES:
        X, y = rare_table(n_rows + N_TEST, rare_share=share)
        for name, member in MEMBERS.items():
            peer = run(BalancedBaggingClassifier(member, N_MEMBERS, random_state=0), X, y)
            ours = run(
                UnderBaggingClassifier(learner=member, n_members=N_MEMBERS, random_state=0), X, y
            )
            print_row(
                f"{n_rows:,}", f"{share:.1%}", name, *peer, *ours, f"{peer[0] / ours[0]:.1f}x"
            )


if __name__ == "__main__":
    main()
