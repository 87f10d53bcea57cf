"""Signing decisions in a batch, so that the final word on each is a person's."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

import numpy as np
from django.db.models import Q, QuerySet

from models.evaluation.proof import Condition, conditions
from pipeline.errors import InputError
from reviewapp.accuracy.table import read_table
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Assessment
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review.models import Case, Verdict
from reviewapp.signoff.models import Signature, SignedDecision
from reviewapp.signoff.proof import checks_of
from reviewapp.studies.models import Member, Study


@dataclass(frozen=True)
class AcceptedCases:
    """The unsigned cases that one model version decided, and how far that is proven."""

    study: Study
    assessment: Assessment
    model_version: str
    cases: QuerySet[Case]
    count: int

    @cached_property
    def conditions(self) -> list[Condition]:
        return conditions(checks_of(self.study, self.assessment.kind, self.model_version))

    @cached_property
    def proven(self) -> bool:
        return all(condition.met for condition in self.conditions)


def reviewed_by(expert: Member) -> QuerySet[Case]:
    """The unsigned decisions that this expert had a part in."""
    read = Verdict.objects.filter(expert=expert.user).values("case")
    return expert.study.cases.filter(state=Case.State.REVIEWED, signed=False, id__in=read)


def accepted_in(study: Study) -> list[AcceptedCases]:
    """Not those of people who have withdrawn: none could be pulled into review."""
    unsigned = study.cases.filter(
        state=Case.State.ACCEPTED, signed=False, participant__withdrawn_at=None
    )
    groups = []
    for kind, assessment in sorted(ASSESSMENTS.items()):
        if study.cases.filter(kind=kind).exists():
            table = read_table(study, assessment)
            counts = np.bincount(table.version.code[table.accepted & ~table.signed]).tolist()
            for version, count in sorted(zip(table.version.values, counts, strict=False)):
                cases = unsigned.filter(kind=kind, model_version=version)
                groups.append(AcceptedCases(study, assessment, version, cases, count))
    return [group for group in groups if group.count]


@log.writing()
def sign(expert: Member, grounds: Collection[UUID], meaning: str) -> Signature:
    """Sign all or none, for an expert who has just given their password.

    `grounds` holds the id of each decision's verdict, or of its accepted prediction. So a decision
    that has changed since the signer saw the list is not signed by mistake.
    """
    if not expert.is_expert:
        raise InputError("not_an_expert", "Only the study's experts sign decisions.")
    if not grounds:
        raise InputError("nothing_chosen", "Choose at least one decision to sign.")
    signable = Q(id__in=reviewed_by(expert).filter(verdict__in=grounds))
    for group in accepted_in(expert.study):
        chosen = group.cases.filter(prediction__in=grounds)
        if chosen.exists() and group.proven:  # The proof reads every check, and the log waits.
            signable |= Q(id__in=chosen)
    found = expert.study.cases.filter(signable)
    cases = list(found)
    if len(cases) != len(set(grounds)):
        message = "Some of these decisions have changed, or can no longer be signed."
        raise InputError("changed", f"{message} Nothing was signed: check the list again.")

    signature = expert.study.signatures.create(signer=expert.user, meaning=meaning)
    decisions = SignedDecision.objects.bulk_create(
        SignedDecision(
            signature=signature,
            case=case,
            label=case.decision or "",
            prediction_id=case.prediction_id,
            verdict_id=case.verdict_id,
        )
        for case in cases
    )
    Case.objects.filter(id__in=[case.id for case in cases]).update(signed=True)
    log.append(
        Action.SIGNED,
        signature,
        expert.user,
        expert.study_id,
        meaning=meaning,
        cases=len(cases),
        wrote=[signature, *decisions, *cases],
        private={"name": expert.user.name},
    )
    return signature
