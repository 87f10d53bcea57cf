"""One assessment's cases in a study, as the table that every figure and every list comes from."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from threading import Lock
from typing import NamedTuple

import numpy as np
from django.db.models import BigIntegerField, Expression, F, QuerySet
from django.db.models.functions import Cast, Coalesce
from numpy.typing import NDArray

from models.evaluation.hybrid import NO_LABEL, OTHER_CODE, Outcomes, label_codes
from pipeline.types import Bools, Floats, Ints
from reviewapp.assessments.base import Assessment
from reviewapp.audit.memo import REMEMBERED, until_changed
from reviewapp.audit.mirror import Arrays, Mirror, Numbering
from reviewapp.columns import Columns, coded
from reviewapp.review.consensus import agreed
from reviewapp.review.models import REASONS, Case, Verdict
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
    led: Bools
    """Amended to agree with what the expert had by then been shown. The first answer counts."""
    reason: Category
    mode: Category
    version: Category
    day: NDArray[np.datetime64]
    sex: Category
    age: Floats

    def has_id(self, ids: Collection[str]) -> Bools:
        return np.fromiter(map(set(ids).__contains__, self.ids), bool)


class _Source:
    """The cases and their participants, read with no join."""

    def __init__(self, study: Study, assessment: Assessment) -> None:
        self._labels = label_codes(list(assessment.labels))
        self._persons, self._versions, self._lock = Numbering(), Numbering(), Lock()
        self._cases = Mirror(study.id, study.cases.filter(kind=assessment.kind), self._of_cases)
        self._people = Mirror(study.id, study.participants.all(), self._of_people)

    def read(self) -> tuple[Arrays, list[str]]:
        """Each case beside its participant, oldest first, and the names of the versions."""
        with self._lock:
            cases = self._cases.refreshed()
            people = self._people.refreshed()  # Second, so that it has every case's participant.
            row_of, versions = np.zeros(len(self._persons), int), list(self._versions)
        row_of[people["person"]] = np.arange(len(people["person"]))
        order = np.argsort(cases["created_at"], kind="stable")
        theirs = row_of[cases["person"][order]]
        joined = {name: people[name][theirs] for name in people.keys() - cases.keys()}
        return joined | {name: column[order] for name, column in cases.items()}, versions

    def _of_cases(self, rows: QuerySet[Case]) -> Arrays:
        numbers: dict[str, Expression] = {
            **{name: coded(name, _numbered(CHOICES[name])) for name in ("state", "reason", "mode")},
            **{name: coded(name, self._labels, OTHER_CODE) for name in ("predicted", "answer")},
            **{name: coded(name, {True: 1}, 0) for name in ("signed", "fitted")},
            **{name: _whole(name, PARTS) for name in ("confidence", "risk", "draw", "peak_rate")},
        }
        found = Columns(rows, "id", "created_at", "participant", "model_version", **numbers)
        times = np.array(found.texts("created_at"), bytes)
        ids, first = found.texts("id"), _before_amendments(rows)
        unamended = found.integers("answer")
        for row in np.flatnonzero(np.fromiter(map(first.__contains__, ids), bool)):
            unamended[row] = self._labels[first[ids[row]]]
        return {name: found.integers(name) for name in numbers} | {
            "id": np.array(ids, object),
            "unamended": unamended,
            "created_at": times,
            "day": times.astype(f"S{len('2000-01-01')}").astype("datetime64[D]"),
            "person": self._persons.of(found.texts("participant")),
            "version": self._versions.of(found.texts("model_version")),
        }

    def _of_people(self, rows: QuerySet[Participant]) -> Arrays:
        numbers: dict[str, Expression] = {
            "reference": coded("reference", self._labels, OTHER_CODE),
            "sex": coded("sex", _numbered(CHOICES["sex"])),
            "age": _whole("age"),
            "withdrawn": coded("withdrawn_at", {None: 0}, 1),
        }
        found = Columns(rows, "id", **numbers)
        ids = np.array(found.texts("id"), object)
        columns = {name: found.integers(name) for name in numbers}
        return columns | {"id": ids, "person": self._persons.of(ids)}


_source_of = lru_cache(REMEMBERED)(_Source)


@until_changed
def read_table(study: Study, assessment: Assessment) -> Table:
    columns, versions = _source_of(study, assessment).read()
    state, reason, mode = (Category(columns[n], CHOICES[n]) for n in ("state", "reason", "mode"))
    confidence, risk, draw = (_known(columns[n]) / PARTS for n in ("confidence", "risk", "draw"))
    withdrawn = state.among(Case.State.WITHDRAWN) | (columns["withdrawn"] > 0)
    # After a verdict the expert is shown the answer that they are measured against, or the
    # model's. So an amendment can count against, but never for.
    answer, reference = columns["answer"], columns["reference"]
    shown = np.where(reference == NO_LABEL, columns["predicted"], reference)
    led = (answer != NO_LABEL) & (answer == shown) & (answer != columns["unamended"])
    outcomes = Outcomes(
        participant=columns["person"],
        predicted=columns["predicted"],
        verdict=np.where(led, columns["unamended"], answer),
        reference=reference,
        confidence=np.where(reason.among(Reason.UNDERMINED), np.nan, confidence),
        risk=risk,
        confident=reason.among(*CONFIDENT),
        accepted=state.among(Case.State.ACCEPTED) & ~withdrawn,
        draw=draw,
        rate=np.unique(columns["peak_rate"], return_inverse=True)[1],
        version=columns["version"],
        fitted=columns["fitted"] > 0,
    )
    return Table(
        ids=columns["id"],
        outcomes=outcomes,
        withdrawn=withdrawn,
        waiting=state.among(Case.State.WAITING) & ~withdrawn,
        reviewed=state.among(Case.State.REVIEWED) & ~withdrawn,
        accepted=outcomes.accepted,
        signed=(columns["signed"] > 0) & ~withdrawn,
        led=led & ~withdrawn,
        reason=reason,
        mode=mode,
        version=Category(columns["version"], versions),
        day=columns["day"],
        sex=Category(columns["sex"], CHOICES["sex"]),
        age=_known(columns["age"]),
    )


def _before_amendments(cases: QuerySet[Case]) -> dict[str, str]:
    """What the readers of each amended case first agreed on, or else the first one's answer."""
    amended = Verdict.objects.filter(amends__isnull=False).values("case")
    first_reads = Verdict.objects.filter(case__in=cases.filter(id__in=amended), amends=None)
    answers = answers_by_case(first_reads).items()
    return {case: agreed(labels, reads_wanted=1) or labels[0] for case, labels in answers}


def answers_by_case(verdicts: QuerySet[Verdict]) -> dict[str, list[str]]:
    """Each case's labels, in the order in which they were given."""
    labels = defaultdict(list)
    for _, case, label in sorted(Columns(verdicts, "created_at", "case", "label").rows()):
        labels[case].append(label)
    return labels


def _whole(field: str, scale: int = 1) -> Coalesce:
    return Coalesce(Cast(F(field) * scale, BigIntegerField()), -1)


def _known(whole: Ints) -> Floats:
    return np.where(whole < 0, np.nan, whole)


def _numbered(values: Iterable[str]) -> dict[str, int]:
    return dict(zip(values, count()))
