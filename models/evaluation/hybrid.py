"""The balanced accuracy of a model, of the experts, and of the two together.

docs/triage-and-accuracy.md gives the reasoning.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

OTHER = "other"
UNASSESSABLE = "unassessable"

TAIL = 0.025


class Outcome(NamedTuple):
    """What became of one case. A label is None where nobody has given it."""

    participant: Hashable
    predicted: str | None
    verdict: str | None = None
    reference: str | None = None
    accepted: bool = False
    spot_check_rate: float | None = None
    """The rate at which a confident case was sampled for review. None for a doubtful case."""


class Answer(NamedTuple):
    """One judged answer, which stands for `weight` cases of its true label."""

    participant: Hashable
    label: str
    right: bool
    weight: float = 1.0


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Accuracy:
    """What a balanced accuracy rests on, and the estimate if that spans two true labels."""

    estimate: Estimate | None = None
    cases: int = 0
    right: int = 0
    participants: int = 0
    labels: int = 0


@dataclass(frozen=True)
class HybridAccuracy:
    model: Accuracy
    experts: Accuracy | None
    """None where the experts are themselves the standard."""
    overall: Accuracy
    hidden_errors: float | None = None
    """How many of the accepted cases the spot checks suggest are wrong."""


def against_references(outcomes: Sequence[Outcome]) -> HybridAccuracy:
    """Measure all three directly, on cases that have a reference diagnosis."""

    def accuracy(answers: Iterable[tuple[Outcome, str | None]]) -> Accuracy:
        return balanced_accuracy(
            _judge(case, answer, case.reference)
            for case, answer in answers
            if case.reference and answer not in (None, UNASSESSABLE)
        )

    return HybridAccuracy(
        model=accuracy((case, case.predicted) for case in outcomes),
        experts=accuracy((case, case.verdict) for case in outcomes),
        overall=accuracy((c, c.predicted if c.accepted else c.verdict) for c in outcomes),
    )


def against_experts(outcomes: Sequence[Outcome]) -> HybridAccuracy:
    """Take the experts to be right, and let the cases they checked stand for those they did not."""
    assessable = [case for case in outcomes if case.verdict != UNASSESSABLE]
    reviewed = [_judge(c, c.verdict, c.verdict) for c in assessable if c.verdict]
    model = _extrapolate([case for case in assessable if case.predicted])
    confident = _extrapolate(
        [c for c in assessable if c.spot_check_rate is not None and (c.accepted or c.verdict)]
    )
    if confident is None:
        return HybridAccuracy(Accuracy(), None, Accuracy())

    # A spot check's own error was put right by the expert. Those that it stands for were not.
    accepted = [answer._replace(weight=answer.weight - 1) for answer in confident]
    overall = Accuracy(balanced_accuracy(reviewed + accepted).estimate, *_counts(_judged(reviewed)))
    hidden_errors = sum(answer.weight for answer in accepted if not answer.right)
    return HybridAccuracy(balanced_accuracy(model or []), None, overall, hidden_errors)


def balanced_accuracy(answers: Iterable[Answer]) -> Accuracy:
    """The mean recall over the true labels seen, with a 95 % interval.

    The recalls' intervals are combined by recovering their variances (MOVER).
    """
    judged = _judged(answers)
    by_label = defaultdict(list)
    for answer in judged:
        by_label[answer.label].append(answer)
    if len(by_label) < 2:
        return Accuracy(None, *_counts(judged))
    recalls = [_recall(group) for group in by_label.values()]
    value = fmean(recall.value for recall in recalls)
    below = math.hypot(*(recall.value - recall.low for recall in recalls)) / len(recalls)
    above = math.hypot(*(recall.high - recall.value for recall in recalls)) / len(recalls)
    estimate = Estimate(value, max(value - below, 0.0), min(value + above, 1.0))
    return Accuracy(estimate, *_counts(judged))


def _judge(case: Outcome, answer: str | None, truth: str | None, weight: float = 1.0) -> Answer:
    """Another disorder counts under the label that the model gave it.

    As a label of its own, a single such case would take a third off a two-label model's score.
    """
    assert truth
    label = (case.predicted or OTHER) if truth == OTHER else truth
    return Answer(case.participant, label, answer == truth, weight)


def _judged(answers: Iterable[Answer]) -> list[Answer]:
    return [answer for answer in answers if answer.label != OTHER]


def _counts(answers: Sequence[Answer]) -> tuple[int, int, int, int]:
    return (
        len(answers),
        sum(answer.right for answer in answers),
        len({answer.participant for answer in answers}),
        len({answer.label for answer in answers}),
    )


def _recall(answers: Sequence[Answer]) -> Estimate:
    """With the Clopper-Pearson interval for Kish's effective number of people.

    That takes a person's recordings to be all right or all wrong, which errs on the wide side.
    """
    from scipy.special import betaincinv  # Slow to import, and every command loads this module.

    by_person: defaultdict[Hashable, float] = defaultdict(float)
    for answer in answers:
        by_person[answer.participant] += answer.weight
    total = sum(answer.weight for answer in answers)
    recall = sum(answer.weight for answer in answers if answer.right) / total
    people = total**2 / sum(weight**2 for weight in by_person.values())
    right, wrong = recall * people, (1 - recall) * people
    low = float(betaincinv(right, wrong + 1, TAIL)) if right else 0.0
    high = float(betaincinv(right + 1, wrong, 1 - TAIL)) if wrong else 1.0
    return Estimate(recall, low, high)


def _extrapolate(cases: Sequence[Outcome]) -> list[Answer] | None:
    """The model's checked answers, weighted to stand for all the cases. None if they cannot.

    A spot check stands for the confident cases of the same predicted label and rate. That is
    1 / rate on average, but counted, so it stays right while some spot checks are waiting.
    """
    strata = defaultdict(list)
    for case in cases:
        strata[None if case.spot_check_rate is None else case.predicted].append(case)
    answers = []
    for stratum in strata.values():
        checked = [case for case in stratum if case.verdict]
        if not checked:
            return None
        sizes = Counter(case.spot_check_rate for case in stratum)
        samples = Counter(case.spot_check_rate for case in checked)
        # Cases of a rate that has yielded no check yet are shared among the others.
        scale = len(stratum) / sum(sizes[rate] for rate in samples)
        for case in checked:
            weight = scale * sizes[case.spot_check_rate] / samples[case.spot_check_rate]
            answers.append(_judge(case, case.predicted, case.verdict, weight))
    return answers
