"""A table as an event log: its time, and the entities that come back."""

from collections.abc import Collection
from dataclasses import dataclass

from counterpoise.tables import Table
from counterpoise.validation.specs import StructureSpec
from counterpoise.validation.survey import Survey
from counterpoise.validation.target import encode_target


@dataclass(frozen=True)
class Log:
    """What a table's rows are about, and when.

    Attributes
    ----------
    time : str or None
        The column of dates or numbers that orders the rows.
    entities : list of str
        The columns of many values that come back, the likeliest subject first.
    time_restarts_with : str or None
        The entity, if `time` begins again for each of its values.
    """

    time: str | None
    entities: list[str]
    time_restarts_with: str | None


def find_log(table: Table, target: str, ignore: Collection[str] = ()) -> Log:
    """Find a table's time and entities from its cells and names. No model is fitted.

    Examples
    --------
    >>> from counterpoise.tables import as_table
    >>> rows = [{"engine": e, "cycle": c, "fails": c == 9} for e in range(20) for c in range(10)]
    >>> find_log(as_table(rows), "fails")
    Log(time='cycle', entities=['engine'], time_restarts_with='engine')
    """
    spec = StructureSpec(target=target, ignore=list(ignore))
    survey = Survey.of(table, spec, encode_target(table, target)[0])
    entities = [r.name for r in survey.repeated if r.is_entity and r.name not in ignore]
    time_columns = [each for each in survey.time_columns if len(each.columns) == 1]
    own = next((each for each in survey.subjects if each.own_time_column), None)
    if own and not (time_columns and time_columns[0].is_sure):
        return Log(own.own_time_column, entities, own.name)
    return Log(time_columns[0].columns[0] if time_columns else None, entities, None)
