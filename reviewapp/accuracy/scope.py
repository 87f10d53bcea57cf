"""Which cases a page is about, and which of them its reader may look into."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.db.models import Count, Q
from django.http import HttpRequest
from django.urls import reverse

from models.evaluation import hybrid
from models.evaluation.hybrid import NO_LABEL, Judged
from pipeline.types import Bools
from reviewapp.accuracy.table import Table, read_table
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Assessment
from reviewapp.review.blinding import is_blinded
from reviewapp.studies.models import Member
from reviewapp.training import versions

STANDARDS = {"references": "reference diagnoses", "experts": "the experts"}


@dataclass(frozen=True)
class Scope:
    """One assessment's cases that have a reference diagnosis, or those that have none."""

    member: Member
    recordings: dict[Assessment, int]
    """Of each assessment that the study has any of."""
    assessment: Assessment
    table: Table
    asked_standard: str | None = None

    @cached_property
    def present(self) -> Bools:
        return ~self.table.withdrawn

    @cached_property
    def standards(self) -> dict[str, Bools]:
        known = self.table.outcomes.reference != NO_LABEL
        sides = {"references": self.present & known, "experts": self.present & ~known}
        return {name: cases for name, cases in sides.items() if cases.any()}

    @cached_property
    def standard(self) -> str:
        if self.asked_standard and self.asked_standard in self.standards:
            return self.asked_standard
        return max(self.standards, key=lambda name: self.standards[name].sum(), default="experts")

    @property
    def has_references(self) -> bool:
        return self.standard == "references"

    @property
    def counted(self) -> Bools:
        """What the headline figures rest on."""
        return self.standards.get(self.standard, self.present)

    @cached_property
    def withheld(self) -> Bools:
        """In a short queue, a breakdown or a list would tell what the model made of these."""
        return self.table.waiting & is_blinded(self.member)

    @property
    def visible(self) -> Bools:
        return self.counted & ~self.withheld

    @cached_property
    def version(self) -> str:
        """The model version that later cases will get."""
        kind = self.assessment.kind
        return versions.name_of(versions.in_use(self.member.study, kind), kind)

    @property
    def explored(self) -> Bools:
        """The cases since the model last changed, which are like those to come.

        Earlier ones are not: rescoring passes over the hard ones, which experts have read.
        """
        earlier = self.present & ~self.table.version.among(self.version)
        since = np.arange(len(earlier)) > int(np.flatnonzero(earlier).max(initial=-1))
        return self.counted & since & ~self.table.outcomes.fitted

    @property
    def query(self) -> str:
        return urlencode({"kind": self.assessment.kind, "standard": self.standard})

    def judge(self, cases: Bools) -> Judged:
        measure = hybrid.against_references if self.has_references else hybrid.against_experts
        return measure(self.table.outcomes[cases])


def scope_of(request: HttpRequest, member: Member) -> Scope | None:
    """What the address asks for, or else the most there is to show. None in an empty study."""
    counts = member.study.recordings.aggregate(
        **{kind: Count("kind", filter=Q(kind=kind)) for kind in ASSESSMENTS}
    )
    recordings = {ASSESSMENTS[kind]: count for kind, count in counts.items() if count}
    if not recordings:
        return None
    assessment = ASSESSMENTS.get(request.GET.get("kind", ""))
    if assessment is None or assessment not in recordings:
        assessment = max(recordings, key=recordings.__getitem__)
    table = read_table(member.study, assessment)
    return Scope(member, recordings, assessment, table, request.GET.get("standard"))


def context_of(scope: Scope | None) -> dict[str, Any]:
    """What the templates of all three pages need."""
    if scope is None:
        return {}
    return {
        "scope": scope,
        "standards": {name: int(cases.sum()) for name, cases in scope.standards.items()},
        "withholding": scope.withheld.any(),
        "cases_link": f"{reverse('accuracy_cases', args=[scope.member.study_id])}?{scope.query}",
    }
