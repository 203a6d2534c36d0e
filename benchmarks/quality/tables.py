"""The tables of the quality benchmark, their split, and where predictions are kept."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.quality import company

RESULTS = Path(__file__).parents[1] / "results" / "quality"

# One table from each family that is kept out of all tuning.
HELD_OUT = [
    "binary/haberman",
    "binary/oil_spill",
    "binary/attrition",
    "binary/letter",
    "binary/mortgage_denied",
    "binary/infant_pneumonia",
    "binary/wilt",
    "binary/callback",
    "binary/satimage",
    "binary/taxi_no_tip",
    "binary/adult",
    "binary/aloi",
    "binary/celeba",
    "multiclass/flare",
    "multiclass/car",
    "multiclass/fars",
]
# These share rows with a held-out table.
RELATED_FAMILIES = {"ada"}

SUITES = {
    "textbook": HELD_OUT,
    "dev": [f"dev/{recipe.__name__}" for recipe in company.DEVELOPMENT],
    "aside": [f"aside/{recipe.__name__}" for recipe in company.SET_ASIDE],
}


def named_tables(*names):
    """Each name is a suite's or one table's."""
    return [table for name in names for table in SUITES.get(name, [name])]


def halves(folder, name):
    """Training and test rows, stratified. The target is coded 0 .. K-1 in sorted order."""
    frame = pd.read_parquet(Path(folder) / f"{name}.parquet")
    frame["target"] = np.unique(frame["target"], return_inverse=True)[1]
    parts = train_test_split(frame, test_size=0.5, stratify=frame["target"], random_state=0)
    return [part.reset_index(drop=True) for part in parts]


def result_path(name, method):
    return RESULTS / name / f"{method}.npz"


def save(name, method, **arrays):
    path = result_path(name, method)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, **arrays)
