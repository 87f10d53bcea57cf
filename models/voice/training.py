"""How the voice model is chosen and fitted, so that only the voice can speak for the disease.

Speakers are weighted until patients and controls have the same mean age, sex and vowel length.
The fit is also penalised for any difference that it makes between a vowel and its twins.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from models.estimators.linear import Logistic
from models.evaluation.splits import Fold, participant_folds
from models.regression import logistic_regression
from models.voice import inputs
from models.voice.model import LABELS, VoiceModel
from pipeline.errors import InputError
from pipeline.types import Floats, Ints
from pipeline.voice.corpus import Speaker
from pipeline.voice.praat import GROW_WITH_LENGTH

SEED = 0
INNER_FOLDS = 5
FEWEST_SPEAKERS = 10
TWIN_LOG_ODDS = 0.1
"""The prior SD of the change in log odds from a vowel to its twin."""
INPUT_SETS = {
    "phonation": inputs.PHONATION,
    "wavering": inputs.WAVERING,
    "cepstral": (*inputs.TIMBRE, *inputs.WAVERING),
    "all": inputs.ALL,
}


@dataclass(frozen=True)
class Candidate:
    input_set: str
    c: float
    """The prior variance of each standardised coefficient: scikit-learn's C."""

    def __str__(self) -> str:
        return f"{self.input_set}, C = {self.c:g}"


CANDIDATES = tuple(Candidate(name, c) for name in INPUT_SETS for c in (0.01, 0.1, 1.0))


@dataclass(frozen=True)
class Cohort:
    """Every array has a row for each speaker."""

    rows: Floats
    twin_changes: Floats
    """The mean outer product of what a speaker's twins change in their row."""
    truth: Ints
    age: Floats
    male: Floats
    held_s: Floats
    clipped_share: Floats

    @classmethod
    def of(cls, speakers: Sequence[Speaker]) -> Self:
        usable = [one for one in speakers if np.isfinite(inputs.input_row(one.vowel)).all()]
        truth = np.array([LABELS.index(one.label) for one in usable], int)
        if np.bincount(truth, minlength=len(LABELS)).min() < FEWEST_SPEAKERS:
            message = f"Training takes usable vowels from {FEWEST_SPEAKERS} people of each label."
            raise InputError("too_few", message)
        return cls(
            np.array([inputs.input_row(one.vowel) for one in usable]),
            np.array([_twin_changes(one) for one in usable]),
            truth,
            np.array([one.age for one in usable]),
            np.array([one.male for one in usable], float),
            np.array([one.vowel.end_s - one.vowel.start_s for one in usable]),
            np.array([one.vowel.clipped_share for one in usable]),
        )

    def __getitem__(self, people: Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[people] for field in fields(self)))

    def folds(self, count: int, seed: int) -> list[Fold]:
        return participant_folds(self.truth, np.arange(len(self.truth)), count, seed)

    def weights(self) -> Floats:
        """Overlap weights (Li et al. 2018): each person's chance of having the other label.

        They sum to the number of people that the weighted cohort is worth.
        """
        confounders = scale(np.column_stack([self.age, self.male, np.log(self.held_s)]))
        propensity = logistic_regression(c=100).fit(confounders, self.truth)
        weights: Floats = np.abs(self.truth - propensity.predict_proba(confounders)[:, 1])
        return weights * float(weights.sum() / (weights**2).sum())


def train(speakers: Sequence[Speaker], seed: int = SEED) -> tuple[VoiceModel, Candidate]:
    cohort = Cohort.of(speakers)
    chosen = choose(cohort, seed)
    controls = [one.vowel.in_band for one in speakers if one.label == "control"]
    names = [name for name in controls[0] if name not in GROW_WITH_LENGTH]
    ranges = {name: _middle_range([row[name] for row in controls]) for name in names}
    classifier = fit(cohort, cohort.weights(), chosen)
    means, sds = cohort.rows.mean(axis=0), cohort.rows.std(axis=0)
    return VoiceModel(inputs.ALL, classifier, means, sds, ranges), chosen


def choose(cohort: Cohort, seed: int) -> Candidate:
    """The candidate with the least held-out log loss, weighted so that age earns nothing."""
    held_out = held_out_probabilities(cohort, cohort.folds(INNER_FOLDS, seed))
    of_truth = np.where(cohort.truth, held_out, 1 - held_out)
    return CANDIDATES[int(np.argmax(np.log(of_truth) @ cohort.weights()))]


def held_out_probabilities(cohort: Cohort, folds: Sequence[Fold]) -> Floats:
    """Of Parkinson's, with a row for each candidate and a column for each speaker."""
    probabilities = np.empty((len(CANDIDATES), len(cohort.truth)))
    for fold in folds:
        seen = cohort[fold.train]
        weights = seen.weights()
        for row, candidate in zip(probabilities, CANDIDATES, strict=True):
            classifier = fit(seen, weights, candidate)
            row[fold.test] = classifier.probabilities(cohort.rows[fold.test])[:, 1]
    return probabilities


def fit(cohort: Cohort, weights: Floats, candidate: Candidate) -> Logistic:
    """A classifier of whole rows, with zeros for the inputs that the candidate does without."""
    used = np.isin(inputs.ALL, INPUT_SETS[candidate.input_set])
    means, sds = cohort.rows.mean(axis=0), cohort.rows.std(axis=0)
    penalty = np.diag(sds**2) / candidate.c + cohort.twin_changes.mean(axis=0) / TWIN_LOG_ODDS**2
    # In this basis, scikit-learn's plain ridge is the penalty above.
    basis = np.eye(len(used))[:, used] @ np.linalg.inv(np.linalg.cholesky(penalty[used][:, used])).T
    regression = LogisticRegression(solver="newton-cholesky")
    fitted = Logistic.export(regression.fit((cohort.rows - means) @ basis, cohort.truth, weights))
    coefficients = fitted.weights @ basis.T
    return Logistic(coefficients, fitted.intercepts - coefficients @ means)


def _twin_changes(speaker: Speaker) -> Floats:
    rows = np.array([inputs.input_row(twin) for twin in (speaker.vowel, *speaker.twins)])
    changes = np.nan_to_num(rows[1:] - rows[0])
    outer: Floats = changes.T @ changes / max(1, len(changes))
    return outer


def _middle_range(values: Sequence[float | None]) -> tuple[float, ...]:
    ends = np.nanquantile(np.array(values, float), [0.05, 0.95])
    return tuple(float(f"{end:.3g}") for end in ends)
