"""The balanced accuracy of a model, of the experts, and of the two together.

Cases are columns of numbers, since a study may have 100,000. docs/triage-and-accuracy.md gives
the reasoning.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from models.evaluation.intervals import Estimate, mean_of, share_of
from pipeline.types import Bools, Floats, Ints

OTHER = "other"
UNASSESSABLE = "unassessable"

NO_LABEL, OTHER_CODE, UNASSESSABLE_CODE = -1, -2, -3

MOST_UNSAMPLED = 0.1
"""The share of cases that may have no check to stand for them, such as those of a rare label."""


def label_codes(labels: Sequence[str]) -> dict[str, int]:
    """The model's own labels count from 0, and everything else is negative."""
    beyond = {"": NO_LABEL, OTHER: OTHER_CODE, UNASSESSABLE: UNASSESSABLE_CODE}
    return {label: code for code, label in enumerate(labels)} | beyond


class Columns:
    """A dataclass of arrays of one length, whose rows can be picked like an array's."""

    participant: Ints

    def __len__(self) -> int:
        return len(self.participant)

    def __getitem__(self, rows: Bools | Ints) -> Self:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows  # Once, not for each column.
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})


@dataclass(frozen=True)
class Outcomes(Columns):
    """What became of each case. Labels are `label_codes`, and other codes count from 0."""

    participant: Ints
    predicted: Ints
    verdict: Ints
    reference: Ints
    confidence: Floats
    """NaN where the model may not decide at any threshold."""
    risk: Floats
    """The probability of any disease."""
    confident: Bools
    """Accepted, or drawn as a spot check."""
    accepted: Bools
    draw: Floats
    rate: Ints
    """A code for the spot-check rate that the case was exposed to."""
    version: Ints
    fitted: Bools
    """The model was fitted on this participant."""

    @classmethod
    def of(cls, participant: Ints, **columns: Any) -> Self:
        """From the columns that are known. A single value stands for a whole column."""
        defaults = (
            dict.fromkeys(("predicted", "verdict", "reference"), NO_LABEL)
            | dict.fromkeys(("confidence", "risk", "draw"), np.nan)
            | dict.fromkeys(("confident", "accepted", "fitted"), False)
            | dict.fromkeys(("rate", "version"), 0)
        )
        filled = {n: np.broadcast_to(c, len(participant)) for n, c in (defaults | columns).items()}
        return cls(participant, **filled)


@dataclass(frozen=True)
class Answers(Columns):
    """Judged answers, each of which stands for `weight` cases."""

    participant: Ints
    case: Ints
    """Its row among the outcomes."""
    truth: Ints
    given: Ints
    label: Ints
    """What it counts under: the truth or, for another disorder, the label that the model gave.

    As a label of its own, a single such case would take a third off a two-label model's score.
    """
    weight: Floats

    @property
    def right(self) -> Bools:
        return np.equal(self.given, self.truth)

    @property
    def cases(self) -> int:
        return int(np.count_nonzero(np.bincount(self.case)))

    @property
    def participants(self) -> int:
        return int(np.count_nonzero(np.bincount(self.participant)))

    def share(self, hit: Bools, among: Bools) -> Estimate | None:
        rows = np.flatnonzero(among)
        return share_of(hit[rows], self.participant[rows], self.weight[rows])


@dataclass(frozen=True)
class Accuracy:
    """What a balanced accuracy rests on, and the estimate if that spans two true labels."""

    estimate: Estimate | None
    cases: int
    participants: int
    labels: int


Judged = dict[str, Answers]
"""The answers of the "model", of the "experts" if they can be judged, and "overall"."""


def against_references(cases: Outcomes) -> Judged:
    """All three, measured directly on the cases that have a reference diagnosis."""
    decided = np.where(cases.accepted, cases.predicted, cases.verdict)
    return {
        "model": judge(cases, cases.predicted, cases.reference, ~cases.fitted),
        "experts": judge(cases, cases.verdict, cases.reference, np.ones(len(cases))),
        "overall": judge(cases, decided, cases.reference, ~cases.fitted),
    }


def against_experts(cases: Outcomes) -> Judged:
    """Take the experts to be right, and let the cases they checked stand for those they did not."""
    nothing = np.zeros(len(cases))
    weights = stand_ins(cases, cases.predicted != NO_LABEL)
    model = judge(cases, cases.predicted, cases.verdict, nothing if weights is None else weights)
    weights = stand_ins(cases, cases.confident & (cases.accepted | (cases.verdict != NO_LABEL)))
    if weights is None:
        return {"model": model, "overall": judge(cases, cases.verdict, cases.verdict, nothing)}

    # A spot check's own error was put right by the expert. Those that it stands for were not.
    reviewed = vars(judge(cases, cases.verdict, cases.verdict, ~cases.fitted))
    accepted = vars(judge(cases, cases.predicted, cases.verdict, weights - 1))
    overall = Answers(**{name: np.r_[reviewed[name], accepted[name]] for name in reviewed})
    return {"model": model, "overall": overall}


def judge(cases: Outcomes, given: Ints, truth: Ints, weight: Floats | Bools) -> Answers:
    """The cases that have an answer, a truth and some weight."""
    label = np.where(truth == OTHER_CODE, cases.predicted, truth)
    rows = np.flatnonzero(is_diagnosis(given) & (label >= 0) & (weight > 0))
    weights = weight[rows].astype(float)
    return Answers(cases.participant[rows], rows, truth[rows], given[rows], label[rows], weights)


def is_diagnosis(answer: Ints) -> Bools:
    return (answer >= 0) | np.equal(answer, OTHER_CODE)


def stand_ins(cases: Outcomes, among: Bools) -> Floats | None:
    """How many of these cases each verdict stands for. None if too many have none.

    A spot check stands for the confident cases of the same model version, predicted label and
    rate. That is 1 / rate on average, but counted, so it stays right while some are waiting.
    Likewise, reviewed doubtful cases stand for the waiting ones.
    """
    weights = np.zeros(len(cases))
    rows = np.flatnonzero(among & ~cases.fitted & (cases.verdict != UNASSESSABLE_CODE))
    if not len(rows):
        return weights
    confident, checked = cases.confident[rows], cases.verdict[rows] != NO_LABEL
    keys = (
        cases.version[rows],
        (cases.predicted[rows] + 1) * confident,
        cases.rate[rows] * confident,
    )
    shape = [int(key.max()) + 1 for key in keys]
    cell = np.ravel_multi_index(keys, shape)
    sizes = np.bincount(cell, minlength=np.prod(shape)).reshape(-1, shape[-1])
    samples = np.bincount(cell[checked], minlength=sizes.size).reshape(sizes.shape)
    covered = (sizes * (samples > 0)).sum(axis=1)
    if sizes[covered == 0].sum() > MOST_UNSAMPLED * len(rows):
        return None
    # Cases of a rate that has yielded no check yet are shared among the other rates.
    scale = sizes.sum(axis=1) / np.maximum(covered, 1)
    weights[rows] = checked * (scale[:, None] * sizes / np.maximum(samples, 1)).ravel()[cell]
    return weights


def balanced_accuracy(answers: Answers) -> Accuracy:
    """The mean recall over the true labels seen, with a 95 % interval."""
    right, labels = answers.right, np.flatnonzero(np.bincount(answers.label))
    recalls = [recall for n in labels if (recall := answers.share(right, answers.label == n))]
    estimate = mean_of(recalls) if len(recalls) > 1 else None
    return Accuracy(estimate, answers.cases, answers.participants, len(labels))
