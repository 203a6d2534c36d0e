"""What a name keeps from one version to the next: its target, its positive class and its rule."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise import search
from counterpoise.decision import DEFAULT_RULE, Rule, parse_rule
from counterpoise.errors import CounterpoiseError, InputError
from counterpoise.notices import Notice
from counterpoise.search import Report, TrainSpec
from counterpoise.tables import Codebook, Table, match_names
from counterpoise.types import Label
from counterpoise.wording import listed
from counterpoise_service.database.engine import Database
from counterpoise_service.errors import ConflictError
from counterpoise_service.models.lookup import live_version, valid_name
from counterpoise_service.models.orm import DecisionRow, ModelRow
from counterpoise_service.predictions.cache import read_model


def fits_name(session: Session, name: str, target: str, task: str) -> bool:
    """Whether the name is free, or its versions answer the same question."""
    if (live := live_version(session, name)) is None:
        return True
    return live.summary["task"] == task and bool(match_names([target], [live.summary["target"]]))


def require_compatible(session: Session, name: str, target: str, task: str) -> None:
    if not fits_name(session, name, target, task):
        live = live_version(session, name)
        assert live is not None
        raise ConflictError(
            f"The name {name!r} is for the {live.summary['task']} of {live.summary['target']!r}, "
            f"and its callers would get the {task} of {target!r}. Give another `name`."
        )


def fitting_name(session: Session, wanted: str, target: str, task: str) -> str:
    """`wanted` if it fits, and otherwise a name with the target in it."""
    name = wanted
    for number in count(1):
        if fits_name(session, name, target, task):
            break
        name = valid_name(f"{wanted[:60]}-{target[:30]}" + (f"-{number}" if number > 1 else ""))
    return name


def free_name(session: Session, wanted: str) -> str:
    names = (wanted if n == 1 else f"{wanted[:90]}-{n}" for n in count(1))
    return next(name for name in names if live_version(session, name) is None)


def rules_of(session: Session, model_id: str) -> list[Rule]:
    """What a version's decisions were to achieve, the present one first.

    A refit leaves a bare threshold, which suits only the rows and probabilities of that day. It
    stands here as the rule that it was fitted to.
    """
    query = select(DecisionRow).filter_by(model_id=model_id).order_by(DecisionRow.number.desc())
    aims = (row.aim or row.decision for row in session.scalars(query).all())
    return [_rule(aim) for aim in aims if aim["rule"] != "none"]


def _rule(described: dict[str, Any]) -> Rule:
    return parse_rule({name: value for name, value in described.items() if name != "threshold"})


@dataclass(frozen=True)
class Predecessor:
    """The live version of a name, as it was when the training of the next one began."""

    id: str
    reference: str
    classes: list[Label]
    positive: Label | None
    rule: Rule | None

    @classmethod
    def of(cls, session: Session, name: str) -> Self | None:
        live = live_version(session, name)
        return cls.of_version(session, live) if live else None

    @classmethod
    def of_version(cls, session: Session, row: ModelRow) -> Self:
        rule = next(iter(rules_of(session, row.id)), None)
        classes, positive = row.summary["classes"], row.summary["positive"]
        return cls(row.id, f"{row.name}:{row.version}", classes, positive, rule)

    @property
    def aim(self) -> str:
        """Its rule and positive class, in a few words."""
        fields = self.rule.model_dump(exclude_none=True) if self.rule else {"rule": "no rule"}
        name = fields.pop("rule")
        fields |= {} if self.positive is None else {"positive": self.positive}
        return f"{name} ({', '.join(f'{key}={value}' for key, value in fields.items())})"

    def columns(self, database: Database) -> list[str] | None:
        """What it reads from a row, or None if it cannot be loaded."""
        try:
            return [column.name for column in read_model(database, self.id).model.columns]
        except CounterpoiseError:
            return None

    def inherited(self, table: Table, spec: TrainSpec) -> TrainSpec:
        """`spec`, with the positive class and the rule that it leaves unsaid."""
        if self.positive is not None:
            labels = table.frame[spec.target].unique().drop_nulls().to_list()
            if not self._has_positive(labels if spec.positive is None else [spec.positive], labels):
                return spec
            spec = spec.model_copy(update={"positive": self.positive})
        if (rule := self._rule_for(spec)) is None or rule == (spec.decision or DEFAULT_RULE):
            return spec
        continued = spec.model_copy(update={"decision": rule})
        try:
            search.check(table, continued)
        except InputError:
            return spec
        return continued

    def objection(self, asked: TrainSpec, report: Report) -> str | None:
        """Why the new version must not take this one's place unless someone says so."""
        if report.positive is not None and not self._has_positive(
            [report.positive], report.classes
        ):
            if asked.positive is None:
                return f"it lacks the positive class {self.positive!r}"
            wanted = asked.decision
        else:
            wanted = self._rule_for(asked)
        if wanted and (
            wanted.rule != report.decision["rule"]
            or wanted.prevalence != report.decision.get("prevalence")
        ):
            return f"it cannot meet the rule {wanted.rule}"
        return None

    def notices(
        self, columns: list[str] | None, asked: TrainSpec, trained: "search.Trained"
    ) -> list[str]:
        """What the name's callers will meet in the new version."""
        report, notices = trained.report, list[str]()
        rule = self._rule_for(asked)
        if (
            rule
            and not asked.decision
            and rule.rule == report.decision["rule"]
            and _is_chosen(rule)
        ):
            text = f"The decision follows the rule of {self.reference}, {rule.rule}."
            notices.append(Notice("rule_carried_over", text, rule=rule.rule))
        if changed := set(map(str, report.classes)) ^ set(map(str, self.classes)):
            text = (
                f"The classes differ from those of {self.reference} in {listed(sorted(changed))}."
            )
            notices.append(Notice("classes_changed", text, labels=sorted(changed)[:100]))
        if columns and (added := [c.name for c in trained.model.columns if c.name not in columns]):
            text = f"Rows now need {listed(added)}, which {self.reference} did not read."
            notices.append(Notice("columns_added", text, columns=added[:100]))
        return notices

    def _has_positive(self, candidates: list[Label], classes: list[Label]) -> bool:
        """Whether one of them names this version's positive class, however each is spelt."""
        codebook = Codebook(classes)
        own = codebook.code(self.positive)
        return self.positive is None or (own is not None and own in map(codebook.code, candidates))

    def _rule_for(self, spec: TrainSpec) -> Rule | None:
        earlier = self.rule
        if earlier is not None and spec.relevance is not None:
            # New rare values are a new event, with a level and a share of its own.
            earlier = earlier.model_copy(update=dict.fromkeys(("level", "side", "prevalence")))
        if earlier is None or spec.decision is None:
            return spec.decision or earlier
        from counterpoise.decision.models import carried_over

        return carried_over(spec.decision, earlier)


def in_order_of(table: Table, columns: list[str]) -> Table:
    """The table with these columns in this order, each in a place that one of them had.

    Some callers send a row as a bare array, and a new order would scramble it unnoticed.
    """
    names = [column.name for column in table.columns]
    known = [name for name in columns if name in table.frame]
    waiting, is_known = iter(known), set(known).__contains__
    order = [next(waiting) if is_known(name) else name for name in names]
    if order == names:
        return table
    return replace(table, frame=table.frame[order], columns=[table.column(name) for name in order])


def _is_chosen(rule: Rule) -> bool:
    return rule.model_copy(update=dict.fromkeys(("level", "side", "coverage"))) != DEFAULT_RULE


def held_back(name: str, cause: str) -> Notice:
    return Notice(
        "version_held_back",
        f"The name {name!r} goes on answering from its present version, and not from this one: "
        f"{cause}. Set this version's decision to put it in service.",
    )
