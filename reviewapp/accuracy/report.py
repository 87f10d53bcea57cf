"""The dashboard's figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.evaluation import diagnostics
from models.evaluation.diagnostics import Band, Roc
from models.evaluation.hybrid import (
    NO_LABEL,
    OTHER,
    UNASSESSABLE_CODE,
    Accuracy,
    Answers,
    Judged,
    balanced_accuracy,
    label_codes,
)
from models.evaluation.intervals import Estimate
from pipeline.types import Bools, Floats
from reviewapp.accuracy.groups import BREAKDOWNS, Groups
from reviewapp.accuracy.scope import Scope

FIGURES = ("model", "experts", "overall")
CONTROL = "control"


class ConfusionRow(NamedTuple):
    truth: str
    cells: dict[str, float]
    sensitivity: Estimate | None
    specificity: Estimate | None


@dataclass(frozen=True)
class Confusion:
    given: list[str]
    rows: list[ConfusionRow]
    cases: int


@dataclass(frozen=True)
class Curves:
    """Any disease against control."""

    roc: Roc
    bands: list[Band]
    cases: int


class Group(NamedTuple):
    name: str
    cases: int
    figures: dict[str, Accuracy]


def counts(groups: Groups) -> dict[str, int]:
    return {name: int(cases.sum()) for name, cases in groups.items()}


def accuracies(judged: Judged) -> dict[str, Accuracy]:
    return {name: balanced_accuracy(answers) for name, answers in judged.items()}


def hidden_errors(scope: Scope, judged: Judged) -> float | None:
    """How many of the accepted cases the spot checks suggest are wrong."""
    overall = judged["overall"]
    if scope.has_references or not overall.cases:
        return None
    return float(overall.weight[~overall.right].sum())


def unsampled(scope: Scope, model: Answers) -> int:
    """How many of the model's visible cases have no check to stand for them."""
    if scope.has_references or not model.cases:
        return 0
    cases = scope.table.outcomes
    judgeable = (cases.predicted != NO_LABEL) & (cases.verdict != UNASSESSABLE_CODE) & ~cases.fitted
    return int(np.sum(judgeable & scope.visible)) - round(float(model.weight.sum()))


def confusion(scope: Scope, answers: Answers) -> Confusion:
    labels = list(scope.assessment.labels)
    codes = label_codes(labels)
    given = labels + [OTHER] * bool(np.any(answers.given == codes[OTHER]))

    def rows() -> Iterator[ConfusionRow]:
        for truth in [*labels, OTHER]:
            of_truth = answers[answers.truth == codes[truth]]
            cells = {g: float(of_truth.weight[of_truth.given == codes[g]].sum()) for g in given}
            if truth != OTHER:
                rates = diagnostics.sensitivity, diagnostics.specificity
                yield ConfusionRow(truth, cells, *(rate(answers, codes[truth]) for rate in rates))
            elif len(of_truth):
                yield ConfusionRow(truth, cells, None, None)

    return Confusion(given, list(rows()), answers.cases)


def with_risk(scope: Scope, cases: Bools, model: Answers) -> tuple[Answers, Floats]:
    """The answers that the curves rest on, and their risks. Another disorder is on neither side."""
    risk = scope.table.outcomes.risk[cases][model.case]
    known = (model.truth >= 0) & np.isfinite(risk)
    return model[known], risk[known]


def curves(scope: Scope, model: Answers) -> Curves | None:
    labels = list(scope.assessment.labels)
    if CONTROL not in labels:
        return None
    answers, risk = with_risk(scope, scope.visible, model)
    diseased = answers.truth != labels.index(CONTROL)
    roc = diagnostics.roc(answers, diseased, risk)
    if roc is None:
        return None
    return Curves(roc, diagnostics.calibration(answers, diseased, risk), answers.cases)


def breakdown(scope: Scope, by: str) -> list[Group]:
    """Each group is weighted by its own spot checks, so one that has had none gets no figure."""
    groups = []
    for name, members in BREAKDOWNS[by][1](scope.table).items():
        if size := int(np.sum(cases := members & scope.visible)):
            judged = scope.judge(cases)
            if by == "mode":
                del judged[
                    "overall"
                ]  # Only reviewed cases have a mode, and the experts decide them.
            groups.append(Group(name, size, accuracies(judged)))
    return groups
