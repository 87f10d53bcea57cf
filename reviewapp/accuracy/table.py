"""One assessment's cases in a study, as the table that every figure and every list comes from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from django.db.models import BigIntegerField, F
from django.db.models.functions import Cast, Coalesce
from numpy.typing import NDArray

from models.evaluation.hybrid import OTHER_CODE, Outcomes, label_codes
from pipeline.types import Bools, Floats, Ints
from reviewapp.assessments.base import Assessment
from reviewapp.audit.memo import until_changed
from reviewapp.columns import Columns, coded
from reviewapp.review.models import REASONS, Case
from reviewapp.review.triage import CONFIDENT, Reason
from reviewapp.studies.models import Participant, ReadingMode, Study

CHOICES = {
    "state": Case.State.values,
    "reason": list(REASONS),
    "mode": ["", *ReadingMode.values],
    "sex": ["", *Participant.Sex.values],
}
PARTS = 2**53
"""Shares travel as whole numbers of these, which is quicker, and exact from 0.5 up."""


class Category(NamedTuple):
    """A column of values that repeat."""

    code: Ints
    values: list[str]

    def among(self, *wanted: str) -> Bools:
        return np.array([value in wanted for value in self.values], bool)[self.code]


@dataclass(frozen=True)
class Table:
    """Oldest first."""

    ids: NDArray[np.object_]
    outcomes: Outcomes
    withdrawn: Bools
    """These are in none of the next three states, whatever the study has kept of them."""
    waiting: Bools
    reviewed: Bools
    accepted: Bools
    signed: Bools
    reason: Category
    mode: Category
    version: Category
    day: NDArray[np.datetime64]
    sex: Category
    age: Floats

    def has_id(self, ids: Collection[str]) -> Bools:
        return np.fromiter(map(set(ids).__contains__, self.ids), bool)


@until_changed
def read_table(study: Study, assessment: Assessment) -> Table:
    """In two queries, with no join."""
    labels = label_codes(list(assessment.labels))
    cases = Columns(
        study.cases.filter(kind=assessment.kind),
        *("id", "created_at", "participant", "model_version"),
        **{name: coded(name, _numbered(CHOICES[name])) for name in ("state", "reason", "mode")},
        **{name: coded(name, labels, OTHER_CODE) for name in ("predicted", "answer")},
        **{name: coded(name, {True: 1}, 0) for name in ("signed", "fitted")},
        **{name: _whole(name, PARTS) for name in ("confidence", "risk", "draw", "peak_rate")},
    )
    people = Columns(  # Second, so that it has the participant of a case that arrived in between.
        study.participants.all(),
        "id",
        reference=coded("reference", labels, OTHER_CODE),
        sex=coded("sex", _numbered(CHOICES["sex"])),
        age=_whole("age"),
        withdrawn=coded("withdrawn_at", {None: 0}, 1),
    )
    times = np.array(cases.texts("created_at"), bytes)
    order = np.argsort(times, kind="stable")
    person = _looked_up(cases.texts("participant"), _numbered(people.texts("id")))[order]
    versions: defaultdict[str, int] = defaultdict(count().__next__)
    version = Category(_looked_up(cases.texts("model_version"), versions)[order], list(versions))

    def column(name: str) -> Ints:
        return cases.integers(name)[order]

    state, reason, mode = (Category(column(n), CHOICES[n]) for n in ("state", "reason", "mode"))
    confidence, risk, draw = (_known(column(n)) / PARTS for n in ("confidence", "risk", "draw"))
    withdrawn = state.among(Case.State.WITHDRAWN) | (people.integers("withdrawn")[person] > 0)
    outcomes = Outcomes(
        participant=person,
        predicted=column("predicted"),
        verdict=column("answer"),
        reference=people.integers("reference")[person],
        confidence=np.where(reason.among(Reason.UNDERMINED), np.nan, confidence),
        risk=risk,
        confident=reason.among(*CONFIDENT),
        accepted=state.among(Case.State.ACCEPTED) & ~withdrawn,
        draw=draw,
        rate=np.unique(column("peak_rate"), return_inverse=True)[1],
        version=version.code,
        fitted=column("fitted") > 0,
    )
    return Table(
        ids=np.array(cases.texts("id"), object)[order],
        outcomes=outcomes,
        withdrawn=withdrawn,
        waiting=state.among(Case.State.WAITING) & ~withdrawn,
        reviewed=state.among(Case.State.REVIEWED) & ~withdrawn,
        accepted=outcomes.accepted,
        signed=(column("signed") > 0) & ~withdrawn,
        reason=reason,
        mode=mode,
        version=version,
        day=times.astype(f"S{len('2000-01-01')}").astype("datetime64[D]")[order],
        sex=Category(people.integers("sex")[person], CHOICES["sex"]),
        age=_known(people.integers("age"))[person],
    )


def _whole(field: str, scale: int = 1) -> Coalesce:
    return Coalesce(Cast(F(field) * scale, BigIntegerField()), -1)


def _known(whole: Ints) -> Floats:
    return np.where(whole < 0, np.nan, whole)


def _numbered(values: Iterable[str]) -> dict[str, int]:
    return dict(zip(values, count()))


def _looked_up(values: Iterable[str], codes: Mapping[str, int]) -> Ints:
    return np.fromiter(map(codes.__getitem__, values), int)
