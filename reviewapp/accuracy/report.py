"""A study's cases, as the accuracy figures of each assessment."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import TextField
from django.db.models.functions import Cast

from models.evaluation import hybrid
from models.evaluation.hybrid import OTHER, UNASSESSABLE, Accuracy, HybridAccuracy, Outcome
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Assessment
from reviewapp.review.models import Case
from reviewapp.review.triage import CONFIDENT
from reviewapp.studies.models import Study


@dataclass(frozen=True)
class Panel:
    """One assessment's cases that have a reference diagnosis, or those that have none."""

    assessment: Assessment
    has_references: bool
    accuracy: HybridAccuracy
    cases: int
    waiting: int
    accepted: int
    unassessable: int

    @property
    def key(self) -> str:
        return f"{self.assessment.kind}-{'references' if self.has_references else 'experts'}"

    @property
    def figures(self) -> dict[str, Accuracy | None]:
        accuracy = self.accuracy
        return {"Model": accuracy.model, "Experts": accuracy.experts, "Overall": accuracy.overall}

    @property
    def points(self) -> list[dict[str, object]]:
        """What the plot draws: the figures that have an estimate."""
        return [
            {"name": name, "cases": figure.cases, **vars(figure.estimate)}
            for name, figure in self.figures.items()
            if figure and figure.estimate
        ]


def panels(study: Study) -> list[Panel]:
    groups = _outcomes(study)
    return [
        _panel(assessment, has_references, outcomes)
        for kind, assessment in ASSESSMENTS.items()
        for has_references in (True, False)
        if (outcomes := groups.get((kind, has_references)))
    ]


def _panel(assessment: Assessment, has_references: bool, outcomes: list[Outcome]) -> Panel:
    measure = hybrid.against_references if has_references else hybrid.against_experts
    return Panel(
        assessment,
        has_references,
        measure(outcomes),
        cases=len(outcomes),
        waiting=sum(not (case.accepted or case.verdict) for case in outcomes),
        accepted=sum(case.accepted for case in outcomes),
        unassessable=sum(case.verdict == UNASSESSABLE for case in outcomes),
    )


def _outcomes(study: Study) -> dict[tuple[str, bool], list[Outcome]]:
    rows = study.cases.values_list(
        "recording__kind",
        Cast("recording__participant", TextField()),  # Parsing UUIDs would take most of the time.
        "recording__participant__reference",
        "prediction__label",
        "verdict__label",
        "state",
        "reason",
        "peak_rate",
    )
    groups = defaultdict(list)
    for kind, participant, reference, predicted, verdict, state, reason, rate in rows:
        if reference and reference not in ASSESSMENTS[kind].labels:
            reference = OTHER
        groups[kind, bool(reference)].append(
            Outcome(
                participant,
                predicted or None,
                verdict,
                reference or None,
                accepted=state == Case.State.ACCEPTED,
                spot_check_rate=rate if reason in CONFIDENT else None,
            )
        )
    return groups
