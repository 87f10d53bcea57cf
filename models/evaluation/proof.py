"""Whether a model's confident predictions have held up well enough to be signed unseen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from models.evaluation.hybrid import OTHER

MIN_PARTICIPANTS = 30
MIN_PER_LABEL, MIN_LABELS = 10, 2
MIN_BALANCED_ACCURACY = Fraction(9, 10)
RECENT, MAX_RECENT_ERRORS = 20, 3


class Check(NamedTuple):
    """One participant's first confident prediction, and what it should have been."""

    predicted: str
    truth: str


@dataclass(frozen=True)
class Condition:
    wanted: str
    found: str
    met: bool


def conditions(checks: Sequence[Check]) -> list[Condition]:
    """What must all hold for the model to be proven. `checks` come oldest first."""
    # As on the dashboard, another disorder is an error under the label that the model gave.
    cases, right, truths = Counter[str](), Counter[str](), Counter[str]()
    for (predicted, truth), count in Counter(checks).items():
        cases[predicted if truth == OTHER else truth] += count
        right[truth] += count * (predicted == truth)
        truths[truth] += count * (truth != OTHER)
    recalls = [Fraction(right[label], count) for label, count in cases.items()]
    accuracy = sum(recalls, Fraction()) / len(recalls) if len(recalls) > 1 else None
    largest = [*sorted(truths.values(), reverse=True), 0, 0][:MIN_LABELS]
    errors = sum(check.predicted != check.truth for check in checks[-RECENT:])
    return [
        Condition(
            f"At least {MIN_PARTICIPANTS} participants' first confident cases checked",
            str(len(checks)),
            len(checks) >= MIN_PARTICIPANTS,
        ),
        Condition(
            f"{MIN_PER_LABEL} or more in each of two true diagnoses",
            " and ".join(map(str, largest)),
            min(largest) >= MIN_PER_LABEL,
        ),
        Condition(
            f"A balanced accuracy of {100 * MIN_BALANCED_ACCURACY} % or better",
            "Too little to go on" if accuracy is None else f"{int(1000 * accuracy) / 10:g} %",
            accuracy is not None and accuracy >= MIN_BALANCED_ACCURACY,
        ),
        Condition(
            f"Fewer than {MAX_RECENT_ERRORS + 1} errors in the last {RECENT}",
            f"{errors} in {len(checks[-RECENT:])}",
            bool(checks) and errors <= MAX_RECENT_ERRORS,
        ),
    ]
