"""The answers that a model, an expert or a reference diagnosis can give."""

from models.evaluation.hybrid import OTHER, UNASSESSABLE
from reviewapp.assessments import ASSESSMENTS

BEYOND_THE_MODEL = {OTHER: "Other disorder", UNASSESSABLE: "Cannot assess"}


def diagnoses() -> dict[str, str]:
    """What a participant's reference diagnosis can be, whatever is recorded of them."""
    labels = {key: name for each in ASSESSMENTS.values() for key, name in each.labels.items()}
    return labels | {OTHER: BEYOND_THE_MODEL[OTHER]}


def verdict_labels(kind: str) -> dict[str, str]:
    return ASSESSMENTS[kind].labels | BEYOND_THE_MODEL


def label_name(label: str) -> str:
    return (diagnoses() | BEYOND_THE_MODEL).get(label, label)
