"""A participant's figures from visit to visit."""

import re
from dataclasses import dataclass
from typing import Any

from reviewapp.review import blinding
from reviewapp.review.models import Case, Sighting
from reviewapp.studies.models import Member

MOST_VISITS = 6
NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class Trend:
    name: str
    values: list[str | None]

    @property
    def line(self) -> str:
        """SVG points, one unit apart, from zero at the foot to the largest value at the top."""
        matches = [NUMBER.match(value or "") for value in self.values]
        numbers = {visit: float(match[0]) for visit, match in enumerate(matches) if match}
        top = max([0, *numbers.values()])
        span = top - min([0, *numbers.values()])
        return " ".join(f"{x},{(top - y) / span if span else 1:.3f}" for x, y in numbers.items())


@dataclass(frozen=True)
class Visits:
    cases: list[Case]
    trends: list[Trend]


def visits_around(member: Member, case: Case) -> Visits | None:
    """This and the nearest other visits, for someone who may see the case's prediction.

    No sooner: that a person came back at all suggests a patient. A visit that the member has yet
    to read blinded is left out, since this would tie it to a participant whom they now know.
    """
    recording = case.recording
    others = case.participant.cases.filter(kind=case.kind).exclude(id=case.id)
    if blinding.is_blinded(member):
        others = others.exclude(id__in=blinding.could_read(member))
    nearest = sorted(
        others.select_related("recording__participant", "prediction", "corrected"),
        key=lambda other: abs(other.recording.day - recording.day),
    )[: MOST_VISITS - 1]
    if not nearest:
        return None
    blinding.record_sightings(member, nearest, Sighting.Part.FIGURES)
    cases = sorted([case, *nearest], key=lambda each: (each.recording.day, each.created_at))
    figures = (recording.assessment.figures(_evidence(each)) for each in cases)
    columns = [{figure.name: figure.value for figure in visit} for visit in figures]
    names = dict.fromkeys(name for column in columns for name in column)
    return Visits(cases, [Trend(name, [column.get(name) for column in columns]) for name in names])


def _evidence(case: Case) -> dict[str, Any]:
    recording = case.recording
    return recording.assessment.with_height(case.shown.evidence, recording.participant.height_m)
