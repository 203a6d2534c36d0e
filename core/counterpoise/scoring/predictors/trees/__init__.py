"""Tree ensembles: the stored form, its import from the fitting libraries, and its scorer."""

from counterpoise.scoring.predictors.trees.imports import from_lightgbm, from_sklearn
from counterpoise.scoring.predictors.trees.trees import Trees

__all__ = ["Trees", "from_lightgbm", "from_sklearn"]
