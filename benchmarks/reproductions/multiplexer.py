"""XCS and UCS on the 11-multiplexer as its class 1 grows rare."""

import argparse

import numpy as np

from benchmarks.harness import print_row
from counterpoise.learners import UCSClassifier, XCSClassifier

SIZE = 800
# The study's tolerance is 1. Only the last run lets it follow the imbalance, as is the default.
RUNS = {
    "XCS, standard": (XCSClassifier(mode="standard", tolerance=1), (16, 32, 64, 128)),
    "XCS, standard, tournament": (
        XCSClassifier(mode="standard", selection="tournament", tolerance=1),
        (128,),
    ),
    "XCS, tuned": (XCSClassifier(mode="tuned", tolerance=1), (64, 256)),
    "XCS, adapted": (XCSClassifier(tolerance=1), (64, 256)),
    "UCS, standard": (UCSClassifier(mode="standard", tolerance=1), (256,)),
    "UCS, adapted": (UCSClassifier(), (256, 512)),
}


def multiplexer():
    """All 2,048 inputs and their classes: the first three bits address one of the other eight."""
    X = (np.arange(2048)[:, None] >> np.arange(11) & 1).astype(float)
    address = (X[:, :3] @ [4, 2, 1]).astype(int)
    return X, X[np.arange(2048), 3 + address].astype(np.intp)


def rates(learner, imbalance, seed):
    """The TP rate, the TN rate and the share of the population that has no condition."""
    X, y = multiplexer()
    # Rows are drawn by weight, which is the same as accepting class 1 once in `imbalance` times.
    learner.set_params(size=SIZE, random_state=seed).fit(X, y, np.where(y, 1 / imbalance, 1.0))
    predicted, population = learner.predict(X), learner.export()
    is_blank = (population.allowed == population.levels.anything).all(axis=1)
    blank_share = learner.numerosity_[is_blank].sum() / SIZE
    return predicted[y == 1].mean(), 1 - predicted[y == 0].mean(), blank_share


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(parser.parse_args().seeds)
    print_row("Learner", "Imbalance", "Steps", "TP rate", "Lowest", "TN rate", "All-# share")
    for name, (learner, imbalances) in RUNS.items():
        for imbalance in imbalances:
            found = np.array([rates(learner, imbalance, seed) for seed in seeds])
            tp, tn, blank = found.mean(axis=0)
            print_row(name, imbalance, f"{learner.n_steps_:,}", tp, found[:, 0].min(), tn, blank)


if __name__ == "__main__":
    main()
