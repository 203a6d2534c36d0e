"""Which pipelines suit a table, learnt from how they did on other tables."""

from counterpoise.search.recommender.advice import recommend

__all__ = ["recommend"]
