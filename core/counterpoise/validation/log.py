"""A table as an event log: its time, and the entities that come back."""

from collections.abc import Collection
from dataclasses import dataclass

from counterpoise.tables import Table
from counterpoise.validation.labels import labels_of
from counterpoise.validation.specs import StructureSpec
from counterpoise.validation.survey import Survey


@dataclass(frozen=True)
class Log:
    """What a table's rows are about, and when.

    Attributes
    ----------
    time : str or None
        The column of dates or numbers that orders the rows.
    entities : list of str
        The columns of many values that come back, the likeliest subject first.
    own_clock_of : str or None
        The entity, if `time` begins again for each of its values.
    """

    time: str | None
    entities: list[str]
    own_clock_of: str | None


def find_log(table: Table, target: str, ignore: Collection[str] = ()) -> Log:
    """Find a table's time and entities from its cells and names. No model is fitted.

    Examples
    --------
    >>> from counterpoise.tables import as_table
    >>> rows = [{"engine": e, "cycle": c, "fails": c == 9} for e in range(20) for c in range(10)]
    >>> find_log(as_table(rows), "fails")
    Log(time='cycle', entities=['engine'], own_clock_of='engine')
    """
    spec = StructureSpec(target=target, ignore=list(ignore))
    survey = Survey.of(table, spec, labels_of(table, target)[0])
    entities = [r.name for r in survey.repeated if r.is_entity and r.name not in ignore]
    clocks = [clock for clock in survey.clocks if len(clock.columns) == 1]
    own = next((each for each in survey.subjects if each.own_clock), None)
    if own and not (clocks and clocks[0].is_sure):
        return Log(own.own_clock, entities, own.name)
    return Log(clocks[0].columns[0] if clocks else None, entities, None)
