"""Add a time series' own past to its rows."""

from counterpoise.errors import InputError
from counterpoise.scoring.lags import LagHistory
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table


def with_lags(table: Table, spec: TrainSpec) -> tuple[Table, LagHistory | None]:
    """The table with the lag columns that `spec` asks for, and the history that fills them."""
    if not spec.lags or spec.time is None:
        return table, None
    history = LagHistory.of(table, spec.target, spec.time, spec.series, spec.lags, spec.horizon)
    if taken := set(history.lag_names).intersection(table.frame.columns):
        raise InputError(
            f"The table has a column {min(taken)!r} already. Rename it, or leave out `lags`."
        )
    if not history.max_ages[0]:
        raise InputError(
            f"No row has an earlier value of {spec.target!r} in its series. Shorten `horizon`, or "
            "check `time` and `series`."
        )
    return table.with_frame(history.with_lags(table.frame)), history
