"""Under-bagging against SMOTE and class costs, as dimension rises and prevalence falls."""

import argparse
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from benchmarks.harness import print_row
from counterpoise.method import PipelineSpec
from counterpoise.search.pipeline import fit_pipeline

N_TRAINING, N_TEST, N_INFORMATIVE = 200, 1000, 20
SVM = {"name": "svm", "params": {"kernel": "linear", "class_weight": None}}
PIPELINES = {
    "Plain": {"learner": SVM},
    "Class costs": {"learner": {"name": "svm", "params": {"kernel": "linear"}}},
    "SMOTE": {"resampler": {"name": "smote"}, "learner": SVM},
    "One undersample": {"resampler": {"name": "random_under"}, "learner": SVM},
    "Under-bagging": {
        "learner": {"name": "under_bagging", "params": {"learner": SVM, "n_members": 11}}
    },
}


def documents(n_rows, n_positive, n_words, rng):
    """Each word occurs in a fifth of the rows, but the first 20 in half of the positive ones."""
    y = (np.arange(n_rows) < n_positive).astype(np.intp)
    chances = np.full((n_rows, n_words), 0.2)
    chances[:n_positive, :N_INFORMATIVE] = 0.5
    return csr_array(rng.random(chances.shape) < chances, dtype=float), y


def recall_and_specificity(name, n_words, prevalence, seed):
    rng = np.random.default_rng(seed)
    X, y = documents(N_TRAINING, round(prevalence * N_TRAINING), n_words, rng)
    X_test, y_test = documents(N_TEST, N_TEST // 2, n_words, rng)
    fitted = fit_pipeline(PipelineSpec(**PIPELINES[name]), X, y, random_state=seed)
    predicted = fitted.predictor.predict(X_test).argmax(axis=1)
    return predicted[y_test == 1].mean(), 1 - predicted[y_test == 0].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    seeds = range(parser.parse_args().repeats)
    print_row("Features", "Prevalence", *PIPELINES)
    for n_words, prevalence in product((20, 200, 1000), (0.25, 0.1, 0.05)):
        means = [
            np.mean([recall_and_specificity(name, n_words, prevalence, s) for s in seeds], axis=0)
            for name in PIPELINES
        ]
        print_row(n_words, f"{prevalence:.0%}", *(f"{tp:.2f} / {tn:.2f}" for tp, tn in means))


if __name__ == "__main__":
    main()
