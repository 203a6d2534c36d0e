"""Linear models of free text, whose out-of-fold scores other learners read."""

from counterpoise.learners.text.columns import TextColumns, TextScores

__all__ = ["TextColumns", "TextScores"]
