"""The steps of training at which earlier rows matter: with `history`, `lags` or neither."""

from counterpoise.learners.quick import quick_model
from counterpoise.notices import Notice
from counterpoise.scoring import StoredEvents
from counterpoise.scoring.lags import LagHistory
from counterpoise.search.history.learning import folds_to_test, learn_history
from counterpoise.search.history.log import LogColumns
from counterpoise.search.history.results import HistorySummary, HistoryTrial
from counterpoise.search.history.trial import TRIAL_SHARE, try_history
from counterpoise.search.problem import LearningProblem
from counterpoise.search.regression.lags import with_lags
from counterpoise.search.request import rounded_budget
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table
from counterpoise.validation import EncodedTarget, SplitPlan, Structure, find_structure

# A smaller budget has no time to spare for a trial.
LEAST_TRIAL_BUDGET_S = 10


class LogTraining:
    """Adds the features of earlier rows that a request asks for, or tries what they would gain.

    Attributes
    ----------
    spec : TrainSpec
        The request, with the columns that its folds go by.
    stored : StoredEvents, LagHistory or None
        What the model keeps.
    """

    def __init__(self, table: Table, spec: TrainSpec) -> None:
        self._whole, self.spec, self._log = table, spec, None
        if spec.history is not None:
            for name in (*spec.named_columns, *spec.history.columns):
                table.column(name)
            self._log = LogColumns.find(table, spec, spec.history)
            self.spec = self._log.folds_spec(spec)
        self.stored: StoredEvents | LagHistory | None = None
        self.summary: HistorySummary | None = None
        self.trial: HistoryTrial | None = None
        self.warnings: list[str] = []

    @property
    def findings(self) -> list[str]:
        found = [self.summary, self.trial if self.trial and self.trial.helps else None]
        return [each.finding for each in found if each is not None]

    def structure(self, table: Table, labels: EncodedTarget) -> Structure:
        """Where entities have records, what helps a model without them is not looked for."""
        spec, log = self.spec, self._log
        model = None if log and log.replaces_names else quick_model
        found = find_structure(table, spec, labels, model, spec.n_folds)
        return log.adjusted(table, found, labels) if log else found

    def most_folds(self, labels: EncodedTarget) -> int | None:
        return folds_to_test(self._log, labels, self.spec.n_folds) if self._log else None

    def extended(
        self, table: Table, problem: LearningProblem, structure: Structure, plan: SplitPlan
    ) -> Table:
        """`table` holds the rows that have a target. The features become its last columns."""
        spec, labels, classes = self.spec, problem.labels, list(problem.classes)
        budget_s = rounded_budget(spec)
        if self._log is not None:
            learnt = learn_history(
                self._whole, self._log, structure, plan, labels, classes, budget_s
            )
            self.stored, self.summary, self.warnings = learnt.past, learnt.summary, learnt.warnings
            if self._log.is_guessed:
                sentence = (
                    f"History takes {self._log.time!r} for the time, by its looks alone. If "
                    "another column orders the rows, name it as `time`."
                )
                self.warnings.append(
                    Notice("history_time_guessed", sentence, column=self._log.time)
                )
            table = table.with_frame(table.frame.hstack(learnt.features.get_columns()))
        elif spec.lags:
            table, self.stored = with_lags(table, spec)
        elif spec.pipeline is None and spec.time_budget_s >= LEAST_TRIAL_BUDGET_S:
            self.trial = try_history(
                self._whole, structure, labels, classes, TRIAL_SHARE * budget_s
            )
        del self._whole
        return table
