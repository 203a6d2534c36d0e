"""Dated and repeated public tables, each split into the rows to learn from and later ones.

`LOGS_FOLDER` holds five Parquet logs. `R_FOLDER` holds CSV files of the Rdatasets collection
(https://github.com/vincentarelbundock/Rdatasets), named as there.
"""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from polars import col

LOGS = ["cards", "trust", "flights", "turbofan", "liver_visits"]
# The file, the rare class, the columns that would give it away, and what later rows differ in.
DEVELOPMENT = {
    "shootings": ("police_shootings_tbl_df", col("manner_of_death") != "shot", [], "date"),
    "hospital": ("rwm5yr", col("hospvis") > 0, [], "year"),
    "claims": ("ClaimsLong", col("claim") == 1, ["numclaims"], "policyID"),
    "demand": ("vic_elec", col("Demand") > 6_000, [], "Time"),
    "pupils": ("egsingle", col("retained") == 1, [], "childid"),
    "blight": ("lee.potatoblight", col("y") <= 2, [], "date"),
}
# These had no part in any choice.
HELD_OUT = {
    "bird_strikes": ("birds", col("effect") != "None", ["remarks"], "date"),
    "use_of_force": (
        "mn_police_use_of_force",
        col("subject_injury") == "No",
        [],
        "response_datetime",
    ),
    "rodents": ("complete", col("species_id") == "OT", ["genus", "species", "taxa"], "record_id"),
    "fog": ("weather", col("visib") < 3, [], "time_hour"),
    "home_runs": ("baseball", col("hr") >= 25, ["rbi", "r"], "year"),
    "away_wins": ("Bundesliga", col("AwayGoals") - col("HomeGoals") >= 2, [], "Date"),
    "migraine": ("KosteckiDillon", col("headache") == "no", [], "id"),
    "obesity": ("muscatine", col("obese") == "yes", ["numobese"], "id"),
}
SUBJECTS = {"engine_id", "patient_id", "policyID", "childid", "id"}
DATE_FORMATS = {"birds": "%m/%d/%Y %H:%M:%S"}
NAMES = [*LOGS, *DEVELOPMENT, *HELD_OUT]


def split(logs_folder, r_folder, name):
    """The training rows and the later ones, with the rare class as 1 in `target`."""
    if name == "cards_quarter":
        cards = pl.read_parquet(Path(logs_folder) / "cards.parquet")
        return _split_by(cards, "time", timedelta(days=7))
    if name not in LOGS:
        return _split_by(read_r(r_folder, name), (DEVELOPMENT | HELD_OUT)[name][3])
    frame = pl.read_parquet(Path(logs_folder) / f"{name}.parquet")
    if name == "cards":
        return _handbook_split(frame)
    if name in ("turbofan", "liver_visits"):
        return _split_by(frame, frame.columns[0])
    return _split_by(frame, "time", timedelta(hours=24 if name == "trust" else 3))


def read_r(folder, name):
    file, is_rare, revealing, order = (DEVELOPMENT | HELD_OUT)[name]
    path = Path(folder) / f"{file}.csv"
    frame = pl.read_csv(path, infer_schema_length=None, try_parse_dates=file not in DATE_FORMATS)
    if file in DATE_FORMATS:
        frame = frame.with_columns(col(order).str.to_datetime(DATE_FORMATS[file]))
    frame = frame.with_columns(target=is_rare.cast(pl.Int64)).drop_nulls(["target", order])
    if name == "obesity":
        # Its children were numbered by their outcomes, which no new child's number would tell.
        frame = frame.with_columns(col("id") * 7_919 % 4_861).sort("id", maintain_order=True)
    return frame.drop("rownames", *revealing, *is_rare.meta.root_names())


def _split_by(frame, name, delay=None):
    """A random quarter of the subjects, or the last quarter of the rows in time."""
    if name in SUBJECTS:
        subjects = frame[name].unique().sort()
        later = subjects.gather(np.random.default_rng(0).permutation(len(subjects))[::4])
        is_later = col(name).is_in(later.implode())
        return frame.filter(~is_later), frame.filter(is_later)
    start = frame[name].sort()[len(frame) * 3 // 4]
    end = start - delay if delay else start
    return frame.filter(col(name) < end), frame.filter(col(name) >= start)


def _handbook_split(frame):
    """As in the fraud detection handbook: a week, a week's delay, and no cards known as stolen."""
    frame = frame.filter(col("time") >= datetime(2018, 7, 25))
    day = col("time").dt.date()
    first_fraud = day.filter(col("target") == 1).min().over("customer_id")
    is_blocked = (first_fraud <= day - timedelta(days=8)).fill_null(False)
    is_later = col("time").is_between(datetime(2018, 8, 8), datetime(2018, 8, 15), "left")
    return frame.filter(col("time") < datetime(2018, 8, 1)), frame.filter(is_later & ~is_blocked)
