"""From a table and a request to a model and its report."""

import time
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from counterpoise.monitoring import with_reference
from counterpoise.profile import check_leakage
from counterpoise.scoring import Blend, HeldOut, Model, Predictor
from counterpoise.search import caveats
from counterpoise.search.blending import Blender, Choice
from counterpoise.search.candidates import allowed_candidates
from counterpoise.search.classification.stacking import MAX_CELLS
from counterpoise.search.halving import SuccessiveHalving
from counterpoise.search.leaderboard import Leaderboard
from counterpoise.search.members import Assembly
from counterpoise.search.parallel import Workers
from counterpoise.search.pipeline import is_resampled
from counterpoise.search.regression.lags import with_lags
from counterpoise.search.request import understand
from counterpoise.search.results import Member, Members, Report
from counterpoise.search.runner import TrialRequest, TrialRunner
from counterpoise.search.specs import TrainSpec
from counterpoise.search.trials import Data
from counterpoise.search.validation.copies import copy_units
from counterpoise.search.validation.plan import SplitPlan
from counterpoise.search.validation.roles import not_features
from counterpoise.tables import Encoder, Table
from counterpoise.types import Progress, no_progress
from counterpoise.validation.subsampling import subsample

LIBRARIES = ("counterpoise", "lightgbm", "numba", "numpy", "polars", "scikit-learn", "scipy")
# Kept back for choosing, evaluating and explaining: a part of the budget, and time for each cell
# of the held-out predictions, with more for the cells that a stack is fitted on.
FINISH_SHARE, SECONDS_A_CELL, SECONDS_A_STACKED_CELL = 0.03, 3e-6, 1.2e-5


@dataclass(frozen=True)
class Trained:
    model: Model
    report: Report


def train(
    table: Table, spec: TrainSpec, progress: Progress = no_progress, scheduler: str | None = None
) -> Trained:
    """Fit the given pipeline, or search for the best blend. `scheduler` is a Dask address."""
    return _Training(table, spec, progress).run(scheduler)


class _Training:
    def __init__(self, table: Table, spec: TrainSpec, progress: Progress) -> None:
        self.start, self.spec, self.progress = time.monotonic(), spec, progress
        progress(0.0, "preparing the rows")
        table, self.objective, roles = understand(table, spec)
        objective, excluded = self.objective, not_features(table, spec)
        ignored = [name for name in excluded if name != spec.target]
        positive = None if objective.positive is None else objective.classes[objective.positive]
        leaks = check_leakage(table, spec.target, ignored, positive, objective.task)
        if len(objective.rows) < table.n_rows:
            table = table.with_frame(table.frame[objective.rows])
        table, self.history = with_lags(table, spec)
        self.encoder = Encoder.fit(table, excluded)
        X = self.encoder.transform(table.frame)
        context = {"categorical": self.encoder.categorical, **objective.context}
        n_classes = len(objective.classes)
        self.data = Data(
            X, objective.y, roles.weights, objective.task, n_classes, context, roles.times
        )
        is_shuffled = roles.units is None and roles.times is None
        self.plan = SplitPlan.make(objective, roles, spec, copy_units(X) if is_shuffled else None)
        self.warnings = [*objective.warnings, *self.encoder.warnings, *leaks, *self.plan.warnings]
        is_single = spec.pipeline is not None or not spec.blend
        # Fits on the past miss the latest rows. A lone fold's fit has seen nearly all of them.
        self.assembly = Assembly(spec.time is not None or (is_single and len(self.plan.splits) > 1))
        self.blender = Blender(
            objective,
            self.plan,
            self.assembly,
            blends=not is_single,
            max_scoring_us=spec.max_scoring_us,
        )
        self.board = Leaderboard(self.blender)
        self.detail: dict[str, Any] | None = None
        self.fraction = 0.0

    def run(self, scheduler: str | None) -> Trained:
        spec, n_splits = self.spec, len(self.plan.splits)
        n_cells = len(self.plan.rows) * max(self.data.n_classes, 2)
        end = self.start + spec.time_budget_s * (1 - FINISH_SHARE)
        end -= SECONDS_A_CELL * n_cells + SECONDS_A_STACKED_CELL * min(n_cells, MAX_CELLS)
        with Workers(self.data, scheduler) as workers:
            runner = TrialRunner(workers, self.objective, self.plan, spec.seed, self._hear)
            refit_share = 2.5 / (n_splits + 2.5) if self.assembly.refits_all else 0.0
            self._try_pipelines(runner, end - refit_share * (end - time.monotonic()))
            self.progress(max(self.fraction, 0.9), "blending and evaluating", self.detail)
            choice = self.blender.choose(runner.trials)
            parts = self._parts(runner, choice, end)
            predictions = self.blender.cross_fit(runner.trials)
            plan, y = self.plan, self.blender.y
            held_out = HeldOut(y, predictions, plan.weights, plan.parts, plan.groups)
            self.warnings += runner.warnings
            return self._finish(choice, parts, held_out)

    def _try_pipelines(self, runner: TrialRunner, end: float) -> None:
        spec, objective = self.spec, self.objective
        if (given := spec.pipeline) is not None:
            # From the request alone, so that the rows are the same on every machine.
            allowed = spec.time_budget_s / (len(self.plan.splits) / 2 + self.assembly.refits_all)
            runner.run([TrialRequest(given, runner.rows_within(given, allowed))], end)
            return
        suggested = objective.candidates(self.data.X, self.encoder.categorical)
        candidates = allowed_candidates(suggested, spec, objective.task, self.encoder.columns)
        SuccessiveHalving(runner, self.blender, end).run(candidates)
        if any(map(is_resampled, candidates)) and not self.board.findings():
            self.warnings.append(
                "What resampling would gain was not measured, for lack of time or of rare rows."
            )

    def _parts(self, runner: TrialRunner, choice: Choice, end: float) -> tuple[Predictor, ...]:
        """What each member will be in the model."""
        members, assembly = choice.members, self.assembly
        again = list(filter(assembly.refits, members))
        final = dict(zip(again, runner.refit(again, end), strict=True)) if again else {}
        folds = [(member, fit) for member in members for fit in member.fits]
        self.warnings += caveats.of_fits([*final.items(), *folds])
        self.warnings += caveats.of_samples(
            members, self.plan, len(self.data.y), assembly.refits_all
        )
        return tuple(
            final[member].predictor if member in final else assembly.mean_of_folds(member)
            for member in members
        )

    def _finish(self, choice: Choice, parts: tuple[Predictor, ...], held_out: HeldOut) -> Trained:
        spec, objective, stack = self.spec, self.objective, choice.stack
        members = [
            Member(**dict(member.pipeline), weight=choice.share(member))
            for member in choice.members
        ]
        verdict = objective.evaluate_model(
            Model(
                encoder=self.encoder,
                task=objective.task,
                target=spec.target,
                classes=tuple(objective.classes),
                positive=objective.positive,
                blend=Blend(parts, stack.weights, stack.bias, objective.task),
                calibration=stack.calibration,
                held_out=held_out,
                history=self.history,
                lineage={
                    "n_rows": len(objective.y),
                    "seed": spec.seed,
                    "settings": spec.model_dump(mode="json", exclude_none=True),
                    "members": [member.model_dump(mode="json") for member in members],
                    "versions": {name: version(name) for name in LIBRARIES},
                },
            )
        )
        scoring_us = sum(map(self.blender.scoring_us, choice.members))
        if spec.max_scoring_us is not None and scoring_us > spec.max_scoring_us:
            self.warnings.append(
                f"No pipeline met `max_scoring_us`. The quickest takes {scoring_us:.2g}."
            )
        model = self._with_importance(with_reference(verdict.model, self.data.X), scoring_us)
        assert model.policy is not None
        report = Report(
            task=objective.task,
            target=spec.target,
            classes=list(objective.classes),
            positive=None if model.positive is None else model.classes[model.positive],
            n_rows=len(objective.y),
            pipeline=Members(members=members),
            decision=model.policy.describe(),
            metric=objective.metric,
            metrics=verdict.metrics,
            validation=self.plan.summary(),
            findings=[*verdict.findings, *self.board.findings()],
            leaderboard=self.board.entries(choice),
            importance=model.importance,
            scoring_us=scoring_us,
            seconds=time.monotonic() - self.start,
            warnings=list(dict.fromkeys([*self.warnings, *verdict.warnings])),
        )
        return Trained(model, report)

    def _with_importance(self, model: Model, scoring_us: float) -> Model:
        """Explaining a row can take two scorings for each column, so a heavy blend gets few."""
        n_rows = 400
        if self.spec.pipeline is None:
            row_seconds = 2e-6 * scoring_us * len(self.encoder.columns)
            n_rows = int(np.clip(0.02 * self.spec.time_budget_s / max(row_seconds, 1e-9), 16, 400))
        strata = self.objective.strata[self.plan.rows]
        rows = self.plan.rows[subsample(strata, n_rows, np.random.default_rng(0))[0]]
        return model.measure_importance(self.data.X[rows])

    def _hear(self, runner: TrialRunner, message: str) -> None:
        if self.board.update(runner.trials):
            entries = [entry.model_dump(mode="json") for entry in self.board.entries()]
            self.detail = {"leaderboard": entries, "metric": self.objective.metric}
        by_time = (time.monotonic() - self.start) / self.spec.time_budget_s
        n_expected = (
            24 * len(self.plan.splits) if self.spec.pipeline is None else len(self.plan.splits)
        )
        self.fraction += (0.9 - self.fraction) * 1.5 / (n_expected + 1)
        self.fraction = max(self.fraction, min(by_time, 0.9))
        self.progress(self.fraction, message, self.detail)
