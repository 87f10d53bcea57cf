"""How long the experts take, and how well they agree."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np
from django.db.models import Sum, TextField
from django.db.models.functions import Cast

from models.evaluation.diagnostics import Agreement, agreement
from reviewapp.accuracy.table import Table
from reviewapp.audit.memo import until_changed
from reviewapp.columns import Columns
from reviewapp.review.models import Verdict
from reviewapp.studies.models import Study

RECENT = 500


@dataclass(frozen=True)
class Pace:
    cases: list[str]
    median_s: float


@dataclass(frozen=True)
class SecondReads:
    cases: list[str]
    disagreed: list[str]
    agreement: Agreement


def pace(table: Table) -> Pace | None:
    """Of the latest reviewed cases, with all the timed reads of each added up."""
    latest = table.ids[table.reviewed][-RECENT:].tolist()
    timed = Verdict.objects.filter(case__in=latest, spent_s__gt=0)
    spent = dict(timed.values_list(Cast("case", TextField())).annotate(Sum("spent_s")))
    return Pace(list(spent), median(spent.values())) if spent else None


@until_changed
def second_reads(study: Study, kind: str) -> SecondReads | None:
    """The first two readers' first answers. Nobody may give one after seeing a colleague's."""
    twice = study.cases.filter(kind=kind, reads_wanted__gt=1, participant__withdrawn_at=None)
    first_reads = Verdict.objects.filter(case__in=twice, amends=None)
    found = Columns(first_reads, "created_at", "case", "case__participant", "label")
    labels = defaultdict(list)
    for _, case, participant, label in sorted(found.rows()):
        labels[case, participant].append(label)
    pairs = [(*key, *reads[:2]) for key, reads in labels.items() if len(reads) > 1]
    if not pairs:
        return None
    cases, people, first, second = np.array(pairs).T
    agreed = agreement(first, second, np.unique(people, return_inverse=True)[1])
    return SecondReads(cases.tolist(), cases[first != second].tolist(), agreed)
