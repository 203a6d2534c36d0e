"""The warnings that several learners give when they have to stop short."""

from counterpoise.notices import Notice


def out_of_time(when: str) -> Notice:
    return Notice("fit_stopped", f"Time ran out {when}.")


def fewer_rows(learner: str, n_rows: int) -> Notice:
    sentence = f"{learner} learnt from {n_rows:,} rows, the rarest among them."
    return Notice("learner_sampled", sentence, n_rows=n_rows)


def fewer_neighbors(k: int, asked: int) -> Notice:
    return Notice("k_lowered", f"There are only {k} rows, so k was lowered from {asked}.", k=k)


def not_converged(learner: str) -> Notice:
    sentence = f"{learner} did not converge. A lower C or more time would help it."
    return Notice("not_converged", sentence)
