"""The default search on tables with free text, against scikit-learn's TF-IDF and a linear model.

python -m benchmarks.text COMPANY_FOLDER
"""

import sys

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from benchmarks.harness import print_row, timed, warm_up_training
from benchmarks.quality.tables import halves
from counterpoise import train

BUDGET_S = 15
# The table, its text, its categories, and what to predict from them.
TASKS = [
    ("praise", "text", ["airline", "user_timezone"], "target"),
    ("games", "Name", ["Platform", "Genre", "Publisher"], "target"),
    ("games", "Name", ["Platform", "Publisher"], "Genre"),
    ("listings", "name", ["neighbourhood", "room_type"], "availability_365"),
]


def merit(model, rows, truth, is_value):
    """R², or the average precision of the rare class or of all classes."""
    if is_value:
        return r2_score(truth, model.predict(rows))
    found, classes = model.predict_proba(rows), np.unique(truth)
    scored = [1] if len(classes) == 2 else range(len(classes))
    return float(
        np.mean([average_precision_score(truth == classes[k], found[:, k]) for k in scored])
    )


def measure(folder, name, text, categories, target):
    inputs, is_value = [text, *categories], target == "availability_365"
    training, test = (
        half[[*inputs, target]].astype(dict.fromkeys(inputs, object)).fillna("")
        for half in halves(folder, f"dev/{name}")
    )
    columns = make_column_transformer(
        (TfidfVectorizer(ngram_range=(1, 2), min_df=2), text),
        (OneHotEncoder(handle_unknown="ignore"), categories),
    )
    peer = make_pipeline(columns, Ridge(3.0) if is_value else LogisticRegression(C=3, max_iter=300))
    peer.fit(training, training[target])
    seconds, trained = timed(lambda: train(training, target, time_budget_s=BUDGET_S))
    model, rows = trained.model, test[:1000].to_dict("records")
    print_row(
        f"{name}: {target}",
        *(merit(each, test, test[target], is_value) for each in (peer, model)),
        f"{seconds:.0f}",
        *(
            f"{1e3 * timed(lambda each=each, given=given: each.predict(given), 5)[0]:.2f}"
            for n_rows in (1, 1000)
            for each, given in ((peer, test[:n_rows]), (model, rows[:n_rows]))
        ),
    )


if __name__ == "__main__":
    warm_up_training()
    print_row("Task", "Peer", "Ours", "Seconds", "Peer ms, 1 row", "Ours", "1,000 rows", "Ours")
    for task in TASKS:
        measure(sys.argv[1], *task)
