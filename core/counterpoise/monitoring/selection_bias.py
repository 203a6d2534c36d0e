"""Whether the labelled rows are a fair sample, and the weights under which they stand for all.

Labels chosen by the model's decision can be weighted back. Labels chosen by the truth, as when
frauds get reported and honest rows do not, cannot. Where the labels look so chosen, the rows of
that decision are left unknown until the user says how they came about.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterpoise.evaluation.scored import as_classes, chances_of, classes_of, policy_of
from counterpoise.monitoring.baseline import Baseline, Mean
from counterpoise.monitoring.outcomes import Outcomes
from counterpoise.notices import Notice
from counterpoise.scoring import HeldOutPredictions
from counterpoise.types import Codes, Floats, Mask
from counterpoise.wording import listed, percent

# A share is in excess at this many times the expected odds, and this many standard errors. With
# half of the ordinary rows left out, the odds of a rare one double.
EXCESS_ODDS, SUSPECT_ODDS, SIGNIFICANT, SURE = 1.75, 1.25, 2.5, 3.3
# With this many times the odds of an alert, most unflagged rows may have been left out.
FLOOD_ODDS = 2.5
# Labelled and unlabelled rows differ once their mean probabilities are this far apart in odds.
UNLIKE_ODDS = 1.15
MOST_OPEN_ALERTS = 0.05


@dataclass(frozen=True)
class LabelSelection:
    """How the labels of some outcomes were chosen, as far as the rows themselves show it."""

    outcomes: Outcomes

    @cached_property
    def baseline(self) -> Baseline | None:
        return Baseline.of(self.outcomes.model)

    @cached_property
    def is_unknown(self) -> Mask:
        """For each decision, whether the labels say nothing fair about the rows that got it."""
        is_unlabelled = (self._labelled_weights == 0) & (self.totals > 0)
        return is_unlabelled | self._is_partly_picked | self.is_left_out

    @cached_property
    def totals(self) -> Floats:
        """The weight of each decision's rows, labelled or not."""
        return self._by_decision(self.outcomes.weights)

    @cached_property
    def is_left_out(self) -> Mask:
        """For each decision, whether some of its rows seem never to have been posted."""
        is_open = self.outcomes.column("is_complete") != 1
        if not is_open.any():
            return np.zeros(len(self.totals), dtype=bool)
        # A few odd rows do not spoil a complete post, nor does that hide many.
        return self._left_out_of(is_open) & self._left_out_of(np.ones_like(is_open))

    def known(self) -> tuple[HeldOutPredictions, Codes]:
        """The labelled rows of the known decisions, weighted to stand for all; their decisions."""
        is_used = self.is_used
        return self.outcomes.held_out(is_used, self._weights), self.outcomes.decided[is_used]

    @cached_property
    def is_used(self) -> Mask:
        return self.outcomes.is_labelled & ~self.is_unknown[self.outcomes.decided]

    @cached_property
    def doubt(self) -> Notice | None:
        """Why some decisions are unknown, and what would settle them."""
        if not self.outcomes.is_labelled.any():
            return Notice("labels_absent", "There are no labels.")
        if not self.is_unknown.any():
            return None
        classes = classes_of(self.outcomes.model)
        names = [str(classes[code]) for code in np.flatnonzero(self.is_unknown)]
        start = f"The labels hold no fair sample of the rows that were called {listed(names)}."
        if self.is_left_out.any():
            advice = "Post the other rows too, or set `complete` if no row was left out."
            return Notice(
                "rows_left_out", f"{start} {self._shares_in_words()} {advice}", labels=names
            )
        return Notice(
            "labels_selective",
            f"{start} If a row without a label is an ordinary one, set `unlabelled` to ordinary. "
            "Otherwise label some rows of each decision at random, and set it to random.",
            labels=names,
        )

    @cached_property
    def cautions(self) -> list[str]:
        """What the figures take for granted, where nothing speaks clearly against it."""
        outcomes, cautions = self.outcomes, list[str]()
        if self.doubt:
            return cautions
        if n_rows := int((~outcomes.is_labelled & ~outcomes.is_posted_as("random")).sum()):
            text = (
                f"{n_rows:,} rows have no label, and the labelled rows with their decision stand "
                "for them. If such rows are ordinary ones, set `unlabelled` to ordinary."
            )
            cautions.append(Notice("labels_partial", text, n_rows=n_rows))
        if self.baseline and (outcomes.column("is_complete") != 1).any():
            share = Mean.of(self.is_rare, self._weights)
            before = self.baseline.rare_share
            if _odds_ratio(share, before) >= SUSPECT_ODDS and share.z_above(before) > SURE:
                text = "If ordinary rows were left out, the figures flatter the model."
                cautions.append(Notice("rows_suspect", f"{self._shares_in_words()} {text}"))
        return cautions

    @cached_property
    def are_alerts_open(self) -> bool:
        """Whether more than a few flagged rows lack a label, and nobody has said why."""
        outcomes = self.outcomes
        is_open = self.is_flagged & ~outcomes.is_labelled & ~outcomes.is_posted_as("random")
        return bool(is_open.sum() > MOST_OPEN_ALERTS * self.is_flagged.sum())

    @cached_property
    def is_rare(self) -> Mask:
        """False for a row without a label."""
        return self._events == self._positive

    @cached_property
    def is_flagged(self) -> Mask:
        return self.outcomes.decided == self._positive

    @cached_property
    def chances(self) -> Floats:
        """The positive class's probabilities, as they are served."""
        return self._probabilities[:, self._positive]

    @cached_property
    def _positive(self) -> int:
        return policy_of(self.outcomes.model).positive

    @cached_property
    def _probabilities(self) -> Floats:
        model = self.outcomes.model
        return policy_of(model).adjust(chances_of(model, self.outcomes.scores))

    @cached_property
    def _events(self) -> Codes:
        """Each row's class, or whether it passed the level; -1 without a label."""
        outcomes, events = self.outcomes, np.full(len(self.outcomes), -1)
        rows = outcomes.held_out(outcomes.is_labelled, outcomes.weights)
        events[outcomes.is_labelled] = as_classes(outcomes.model, rows).y
        return events

    @cached_property
    def _labelled_weights(self) -> Floats:
        return self._by_decision(self.outcomes.weights * self.outcomes.is_labelled)

    @cached_property
    def _weights(self) -> Floats:
        """Under these, each decision's labelled rows weigh as much as all its rows."""
        outcomes, labelled = self.outcomes, self._labelled_weights
        factors = self.totals / np.where(labelled > 0, labelled, 1)
        return outcomes.weights * outcomes.is_labelled * factors[outcomes.decided]

    def _by_decision(self, weights: Floats | Mask) -> Floats:
        n_classes = len(classes_of(self.outcomes.model))
        return np.bincount(self.outcomes.decided, weights, n_classes).astype(float)

    @cached_property
    def _is_partly_picked(self) -> Mask:
        """For each decision, whether the rows with a label are unlike those without."""
        outcomes = self.outcomes
        is_open = ~outcomes.is_labelled & ~outcomes.is_posted_as("random")
        is_partial = (self._by_decision(is_open) > 0) & (self._labelled_weights > 0)
        is_picked = np.zeros_like(is_partial)
        for code in np.flatnonzero(is_partial).tolist():
            is_picked[code] = self._is_picked(outcomes.decided == code, code)
        if is_partial[self._positive] and (is_picked.any() or self._follows_truth()):
            return is_partial
        return is_picked

    def _is_picked(self, is_in: Mask, code: int) -> bool:
        outcomes = self.outcomes
        weights, is_labelled = outcomes.weights * is_in, outcomes.is_labelled
        doubts = 1 - self._probabilities[:, code]
        labelled, others = (Mean.of(doubts, weights * rows) for rows in (is_labelled, ~is_labelled))
        n_doubted = Mean.of(self._events != code, weights * is_labelled)
        # Of some unchecked rows, only the mistakes come to light, as through complaints.
        if n_doubted.value > 0.5 and labelled.size < others.size and others.value < 0.25:
            return True
        error = math.sqrt(
            Mean.of(doubts, weights).spread * (1 / labelled.size + 1 / max(others.size, 1))
        )
        is_unlike = max(_odds_ratio(labelled, others), _odds_ratio(others, labelled)) > UNLIKE_ODDS
        if is_unlike and abs(labelled.value - others.value) > SURE * error:
            return True
        everyone = Mean.of(self.chances, weights * ~is_labelled)
        return self._is_enriched(
            weights * is_labelled, self._expected_share(weights, code), everyone
        )

    def _follows_truth(self) -> bool:
        """Whether flagged rows have labels more often only because more of them are rare."""
        is_labelled, is_flagged = self.outcomes.is_labelled, self.is_flagged
        if not (is_labelled & ~self.is_rare).any():
            return True
        flagged, others = (Mean.of(is_labelled, rows * 1.0) for rows in (is_flagged, ~is_flagged))
        if not others.value or flagged.z_above(others) < SIGNIFICANT:
            return False
        # If so, every unlabelled row is ordinary, and ordinary rows have labels at one rate.
        rates = (
            Mean.of(is_labelled, rows * ~self.is_rare * 1.0) for rows in (is_flagged, ~is_flagged)
        )
        return not _exceeds(*rates)

    def _left_out_of(self, is_in: Mask) -> Mask:
        outcomes, baseline, n_classes = self.outcomes, self.baseline, len(self.totals)
        weights, labelled = outcomes.weights * is_in, self._weights * is_in
        every = np.ones(n_classes, dtype=bool)
        if not labelled.any():
            return ~every
        if not (labelled * ~self.is_rare).any() and outcomes.is_labelled[is_in].all():
            return every
        is_scarce = self._scarce(weights)
        if self._is_partly_picked.any() or (self._labelled_weights == 0)[self.totals > 0].any():
            return is_scarce
        expected = baseline.rare_share if baseline else self._expected_share(weights)
        before = Mean.of(baseline.chances, baseline.weights) if baseline else None
        if self._is_enriched(labelled, expected, before):
            # Unless nearly all are flagged rows and complaints, it may be rare rows that were kept.
            unflagged = Mean.of(self.is_rare, labelled * ~self.is_flagged)
            if unflagged.size and unflagged.value < 0.5:
                return every
            is_scarce = np.arange(n_classes) != self._positive
        flagged = labelled * self.is_flagged
        if is_scarce.any() and self._is_enriched(
            flagged, self._expected_share(flagged, self._positive)
        ):
            return every
        return is_scarce

    def _scarce(self, weights: Floats) -> Mask:
        """The decisions with far fewer rows than in training, both at the threshold of today."""
        decided, baseline, n_classes = (
            self.outcomes.present_decisions,
            self.baseline,
            len(self.totals),
        )
        is_other = np.arange(n_classes) != self._positive
        if baseline is not None:
            rate, before = Mean.of(decided == self._positive, weights), baseline.alert_rate
            if _odds_ratio(rate, before) >= FLOOD_ODDS and rate.z_above(before) > SURE:
                return is_other
        shares = baseline.decision_shares(n_classes) if baseline else is_other / is_other.sum()
        totals = np.bincount(decided, weights, n_classes)
        return (shares == shares.max()) & (totals < shares * weights.sum() / 2)

    def _expected_share(self, weights: Floats, code: int | None = None) -> Mean:
        """The rare share that the probabilities promise, as surely as the held-out rows say it."""
        value, size = Mean.of(self.chances, weights).value, 1e9
        if (baseline := self.baseline) is not None:
            is_in = True if code is None else baseline.decided == code
            size = Mean.of(baseline.is_rare, baseline.weights * is_in).size or size
        return Mean(value, value * (1 - value), size)

    def _is_enriched(self, weights: Floats, expected: Mean, before: Mean | None = None) -> bool:
        """Whether these rows hold too many rare ones, as they would if chosen by their truth.

        A choice of rare rows raises the mean probability above `before`, and a change in what
        makes a row rare does not.
        """
        share = Mean.of(self.is_rare, weights)
        if not _exceeds(share, expected):
            return False
        if before is None or not before.size or share.value == 1:
            return True
        ordinary, rare = (Mean.of(self.chances, weights * y) for y in (~self.is_rare, self.is_rare))
        now, foreseen = (
            Mean.of(self.chances, weights),
            (share.value - expected.value) * (rare.value - ordinary.value),
        )
        rise, error = now.value - before.value, math.sqrt(now.variance + before.variance)
        return not (rise < foreseen / 2 and foreseen - rise > SIGNIFICANT * error)

    def _shares_in_words(self) -> str:
        rare = Mean.of(self.is_rare, self._weights).value
        flagged = Mean.of(self.is_flagged, self.outcomes.weights).value
        text = f"{percent(flagged)} of the posted rows were flagged and {percent(rare)} are rare"
        if (baseline := self.baseline) is None:
            return f"{text}."
        before = percent(baseline.alert_rate.value), percent(baseline.rare_share.value)
        return f"{text}, against {before[0]} and {before[1]} in training."


def _odds_ratio(share: Mean, other: Mean) -> float:
    return (
        (share.value + 1e-12)
        * (1 - other.value + 1e-12)
        / (1 - share.value + 1e-12)
        / (other.value + 1e-12)
    )


def _exceeds(share: Mean, expected: Mean) -> bool:
    return _odds_ratio(share, expected) >= EXCESS_ODDS and share.z_above(expected) > SIGNIFICANT
