"""Learning classifier systems, which evolve a population of rules."""

from counterpoise.learners.evolved.estimators import UCSClassifier, XCSClassifier

__all__ = ["UCSClassifier", "XCSClassifier"]
