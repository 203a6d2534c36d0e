"""From a table and a request to a model and its report."""

import time
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

import numpy as np

from counterpoise.compiling import budget_clock
from counterpoise.decision.money import cost_columns
from counterpoise.labelling.weighting import weigh_chosen_labels
from counterpoise.monitoring import with_training_summary
from counterpoise.notices import Notice
from counterpoise.profile.leakage.screening import screen
from counterpoise.scoring import Blend, HeldOutPredictions, Model, Predictor, draw_background
from counterpoise.scoring.amounts import Amounts
from counterpoise.search import caveats
from counterpoise.search.blending import BlendChoice, Blender
from counterpoise.search.candidates import allowed_candidates
from counterpoise.search.categories import (
    affordable_folds,
    suits_category_learners,
    with_categories,
)
from counterpoise.search.classification.stacking import MAX_CELLS
from counterpoise.search.history.training import LogTraining
from counterpoise.search.leaderboard import Leaderboard
from counterpoise.search.members import RefitStrategy
from counterpoise.search.monotone import feature_directions
from counterpoise.search.parallel import Workers, fits_at_once
from counterpoise.search.pipeline import is_resampled
from counterpoise.search.pipeline_search import PipelineSearch
from counterpoise.search.request import plan_for, read_problem, rounded_budget
from counterpoise.search.results import Member, Members, Report
from counterpoise.search.runner import TrialRequest, TrialRunner
from counterpoise.search.scores import adopt_scores
from counterpoise.search.specs import TrainSpec
from counterpoise.search.text import TextStacking
from counterpoise.search.trials import Data
from counterpoise.tables import Table
from counterpoise.types import Mask, Progress, no_progress
from counterpoise.validation import SubjectScores, Validation

LIBRARIES = ("counterpoise", "lightgbm", "numba", "numpy", "polars", "scikit-learn", "scipy")
# Kept back for choosing, evaluating and explaining: a part of the budget, and time for each cell
# of the held-out predictions, with more for the cells that a stack is fitted on.
FINISH_SHARE, SECONDS_A_CELL, SECONDS_A_STACKED_CELL = 0.03, 3e-6, 1.2e-5
# The time kept for fitting on all rows, in folds. A search refits only some of what it tried.
REFIT_FITS, SEARCH_REFIT_FITS = 2.5, 1.0


@dataclass(frozen=True)
class Trained:
    model: Model
    report: Report


def train(
    table: Table,
    spec: TrainSpec,
    progress: Progress = no_progress,
    scheduler: str | None = None,
    spent_s: float = 0.0,
) -> Trained:
    """Fit the given pipeline, or search for the best blend.

    `scheduler` is a Dask address, and `spent_s` the part of the budget that loading the table took.
    """
    if spec.score is not None:
        return Trained(*adopt_scores(table, spec))
    return _Training(table, spec, progress, spent_s).run(scheduler)


class _Training:
    def __init__(self, table: Table, spec: TrainSpec, progress: Progress, spent_s: float) -> None:
        self.start, self.spec, self.progress = budget_clock() - spent_s, spec, progress
        self.wall_start = time.monotonic() - spent_s
        progress(0.0, "preparing the rows")
        log_training = LogTraining(table, spec)
        table, problem = read_problem(table, log_training.spec)
        structure = log_training.structure(table, problem.labels)
        structure, positive = weigh_chosen_labels(table, structure, problem.labels, spec.positive)
        if positive is not None and positive != problem.positive:
            named = log_training.spec.model_copy(update={"positive": problem.classes[positive]})
            table, problem = read_problem(table, named)
        self.problem, self.structure = problem, structure
        most_folds = log_training.most_folds(problem.labels)
        most_folds = most_folds or affordable_folds(table, structure, problem, spec)
        self.plan = plan_for(problem, structure, spec, most_folds)
        leaks = screen(table, structure, problem.labels, problem.classes)
        if len(problem.rows) < table.n_rows:
            table = table.with_frame(table.frame[problem.rows])
        self.frame = table.frame
        self.amounts = Amounts.of(
            table,
            self.plan.rows,
            named=cost_columns(spec.decision),
            left_out=[spec.target, *spec.ignore],
            target=None if problem.classes else spec.target,
        )
        table, self.log_training = (
            log_training.extended(table, problem, structure, self.plan),
            log_training,
        )
        self.encoder = structure.encoder(table)
        for derived in set(table.frame.columns).difference(self.frame.columns):
            self.encoder.ranges.pop(derived, None)
        self.data = Data.of(self.encoder, table.frame, problem, structure)
        if directions := feature_directions(spec, problem, self.encoder, log_training.stored):
            self.data.context["monotone"] = directions
        self.warnings = [*problem.warnings, *self.encoder.warnings, *leaks]
        self.warnings += [*structure.warnings, *self.plan.warnings, *log_training.warnings]
        self.text = TextStacking(self.data, self.plan, spec)
        self.warnings += self.text.warnings
        is_single = spec.pipeline is not None or not spec.blend
        # Fits on the past miss the latest rows. A lone fold's fit has seen nearly all of them.
        refits_all = structure.holdout.scheme == "time" or (is_single and len(self.plan.splits) > 1)
        self.refit_strategy = RefitStrategy(problem.task, refits_all)
        self.blender = Blender(
            problem,
            self.plan,
            self.refit_strategy,
            blends=not is_single,
            max_scoring_us=spec.max_scoring_us,
        )
        self.board = Leaderboard(self.blender)
        self.detail: dict[str, Any] | None = None
        self.fraction = 0.0

    def run(self, scheduler: str | None) -> Trained:
        spec, n_splits = self.spec, len(self.plan.splits)
        n_cells = len(self.plan.rows) * max(self.data.n_classes, 2)
        end = self.start + spec.time_budget_s * (1 - FINISH_SHARE - self.problem.finish_share)
        end -= SECONDS_A_CELL * n_cells + SECONDS_A_STACKED_CELL * min(n_cells, MAX_CELLS)
        most = fits_at_once(self.data.X, spec.memory_budget_mb)
        with Workers(self.data, scheduler, most=most) as workers:
            runner = TrialRunner(workers, self.problem, self.plan, spec.seed, self._report_progress)
            refit = REFIT_FITS if spec.pipeline is not None else SEARCH_REFIT_FITS
            refit_share = refit / (n_splits + refit) if self.refit_strategy.refits_all else 0.0
            self._try_pipelines(runner, end - refit_share * (end - budget_clock()))
            self.progress(max(self.fraction, 0.9), "blending and evaluating", self.detail)
            choice = self.blender.choose(runner.trials)
            predictors = self._member_predictors(runner, choice, end)
            predictions = self.blender.cross_fit(runner.trials)
            plan, y = self.plan, self.blender.y
            held_out = HeldOutPredictions(
                y,
                predictions,
                plan.weights,
                plan.fold_ids,
                plan.groups,
                plan.periods,
                self.amounts,
                are_chosen=self.structure.are_chosen,
            )
            self.warnings += runner.warnings
            return self._finish(choice, predictors, held_out)

    def _try_pipelines(self, runner: TrialRunner, end: float) -> None:
        spec, problem = self.spec, self.problem
        if (given := spec.pipeline) is not None:
            # From the request alone, so that the rows are the same on every machine.
            allowed = rounded_budget(spec) / (
                len(self.plan.splits) / 2 + self.refit_strategy.refits_all
            )
            runner.run([TrialRequest(given, runner.rows_within(given, allowed))], end)
            return
        X, categorical = self.text.X, self.text.categorical
        suits = suits_category_learners(self.data.groups_and_times, self.data.n_classes)
        suggested = problem.candidates(X, categorical)
        suggested = with_categories(suggested, X, categorical, problem.task, suits)
        candidates = allowed_candidates(self.text.candidates(suggested), spec, problem.task)
        PipelineSearch(runner, self.blender, end).run(candidates)
        if any(map(is_resampled, candidates)) and not self.board.findings():
            sentence = (
                "What resampling would gain was not measured, for lack of time or of rare rows."
            )
            self.warnings.append(Notice("resampling_not_measured", sentence))

    def _member_predictors(
        self, runner: TrialRunner, choice: BlendChoice, end: float
    ) -> tuple[Predictor, ...]:
        """What each member will be in the model."""
        members, refit_strategy = choice.members, self.refit_strategy
        again = {m: choice.share(m) for m in members if refit_strategy.refits(m)}
        fits = runner.refit(again, end, refines=self.spec.pipeline is None) if again else []
        final = dict(zip(again, fits, strict=True))
        folds = [(member, fit) for member in members for fit in member.fits]
        self.warnings += caveats.of_fits([*final.items(), *folds])
        self.warnings += caveats.of_samples(
            members, self.plan, self.structure.n_rows, refit_strategy.refits_all
        )
        predictors = (
            final[m].predictor if m in final else refit_strategy.mean_of_folds(m) for m in members
        )
        return tuple(map(self.text.served, [member.pipeline for member in members], predictors))

    def _finish(
        self, choice: BlendChoice, predictors: tuple[Predictor, ...], held_out: HeldOutPredictions
    ) -> Trained:
        spec, problem, stack = self.spec, self.problem, choice.stack
        members = [
            Member(**dict(member.pipeline), weight=choice.share(member))
            for member in choice.members
        ]
        model = Model(
            encoder=self.encoder,
            task=problem.task,
            target=spec.target,
            classes=tuple(problem.classes),
            positive=problem.positive,
            blend=Blend(predictors, stack.weights, stack.bias, problem.task),
            calibration=stack.calibration,
            held_out=held_out,
            history=self.log_training.stored,
            lineage={
                "n_rows": self.structure.n_rows,
                "seed": spec.seed,
                "settings": spec.model_dump(mode="json", exclude_none=True),
                "members": [member.model_dump(mode="json") for member in members],
                "validation": self.structure.holdout.model_dump(mode="json"),
                "versions": {name: version(name) for name in LIBRARIES},
            },
        )
        seconds = problem.finish_share * spec.time_budget_s
        verdict = problem.evaluate_model(
            problem.completed(model, self.data.X[self.plan.rows], seconds)
        )
        scoring_us = sum(map(self.blender.scoring_us, choice.members))
        if spec.max_scoring_us is not None and scoring_us > spec.max_scoring_us:
            sentence = f"No pipeline met `max_scoring_us`. The quickest takes {scoring_us:.2g}."
            self.warnings.append(Notice("scoring_too_slow", sentence, scoring_us=scoring_us))
        model = with_training_summary(
            verdict.model,
            self.frame,
            self.data.y,
            self.structure.weights,
            groups=self.structure.groups_and_times.group_ids,
            time=next(iter(self.structure.holdout.time), None),
        )
        model = self._with_background(model, scoring_us)
        validation = self._validation(held_out)
        assert model.policy is not None
        report = Report(
            task=problem.task,
            target=spec.target,
            classes=list(problem.classes),
            positive=None if model.positive is None else model.classes[model.positive],
            n_rows=self.structure.n_rows,
            pipeline=Members(members=members),
            decision=model.policy.describe(),
            metric=problem.metric,
            metrics=verdict.metrics,
            validation=validation,
            history=self.log_training.summary,
            history_trial=self.log_training.trial,
            findings=[
                *validation.findings(problem.metric),
                *self.log_training.findings,
                *verdict.findings,
                *self.board.findings(),
            ],
            leaderboard=self.board.entries(choice),
            importance=model.importance,
            scoring_us=scoring_us,
            seconds=time.monotonic() - self.wall_start,
            warnings=list(dict.fromkeys([*self.warnings, *verdict.warnings])),
        )
        return Trained(model, report)

    def _validation(self, held_out: HeldOutPredictions) -> Validation:
        def score(rows: Mask) -> float | None:
            part = held_out.take(np.flatnonzero(rows))
            value = self.problem.score(part.y, part.predictions, part.weights)
            return value if np.isfinite(value) else None

        plan, subjects = self.plan, []
        for name, codes in self.structure.recurring_groups.items():
            is_new = plan.are_new(codes)
            if is_new.any() and not is_new.all():
                share = float(np.average(is_new, weights=plan.weights))
                subjects.append(
                    SubjectScores(
                        column=name, share_new=share, known=score(~is_new), new=score(is_new)
                    )
                )
        return Validation(
            **dict(self.structure.holdout),
            n_folds=len(plan.splits),
            n_rows=len(plan.rows),
            subjects=subjects,
        )

    def _with_background(self, model: Model, scoring_us: float) -> Model:
        """Importance may take a fiftieth of a search's budget."""
        most = np.inf
        if self.spec.pipeline is None:
            most = 0.02 * self.spec.time_budget_s / max(1e-6 * scoring_us, 1e-9)
        strata, weights = self.problem.strata, self.structure.weights
        background = draw_background(model, self.data.X, strata, weights, max_scorings=most)
        return replace(model, background=background)

    def _report_progress(self, runner: TrialRunner, message: str) -> None:
        if self.board.update(runner.trials):
            entries = [entry.model_dump(mode="json") for entry in self.board.entries()]
            self.detail = {"leaderboard": entries, "metric": self.problem.metric}
        by_time = (budget_clock() - self.start) / self.spec.time_budget_s
        n_expected = (
            24 * len(self.plan.splits) if self.spec.pipeline is None else len(self.plan.splits)
        )
        self.fraction += (0.9 - self.fraction) * 1.5 / (n_expected + 1)
        self.fraction = max(self.fraction, min(by_time, 0.9))
        self.progress(self.fraction, message, self.detail)
