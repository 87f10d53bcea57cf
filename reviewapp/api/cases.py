"""An expert's queue, cases and verdicts."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from reviewapp.api.recordings import Limit
from reviewapp.api.refusals import or_refusal
from reviewapp.api.results import Result, result_of
from reviewapp.labels import verdict_labels
from reviewapp.review import blinding, models, verdicts
from reviewapp.studies.access import admitted
from reviewapp.studies.models import ReadingMode, Role

WITHOUT_NULLS = r"^[^\x00]*$"  # PostgreSQL cannot store them.

router = Router(tags=["Review"])


class Waiting(Schema):
    id: UUID
    kind: str


class Case(Waiting):
    recording_id: UUID
    mode: ReadingMode
    labels: list[str] = Field(description="The answers that a verdict can give.")
    result: Result


class Answer(Schema):
    label: str
    severity: float | None = Field(None, allow_inf_nan=False)
    note: str = Field("", max_length=2000, pattern=WITHOUT_NULLS)
    asks_second_opinion: bool = False
    amends: UUID | None = Field(None, description="Your latest verdict. The note is the reason.")


class Verdict(Schema):
    id: UUID
    label: str
    severity: float | None
    mode: ReadingMode
    created_at: datetime


@router.get("/{uuid:study_id}/queue", url_name="queue", response=or_refusal({200: list[Waiting]}))
def list_queue(request: HttpRequest, study_id: UUID, limit: Limit = 100) -> Any:
    """For experts: the cases that wait for you, in an order that says nothing of them."""
    member = admitted(request, study_id, Role.EXPERT)
    return blinding.open_to(member).order_by("id").values("id", "kind")[:limit]


@router.get(
    "/{uuid:study_id}/cases/{uuid:case_id}", url_name="case", response=or_refusal({200: Case})
)
def read_case(request: HttpRequest, study_id: UUID, case_id: UUID) -> dict[str, Any]:
    """For experts: as much as the reading mode allows, and all of it once your verdict is in."""
    member = admitted(request, study_id, Role.EXPERT)
    case = get_object_or_404(blinding.readable_cases(member), id=case_id)
    has_read = verdicts.latest_verdict(case, member)
    mode = ReadingMode.ASSISTED if has_read else blinding.reading_mode(member, case)
    blinding.record_sightings(member, [case], mode)
    known = {"id": case.id, "kind": case.kind, "recording_id": case.recording_id, "mode": mode}
    return known | {"labels": list(verdict_labels(case.kind)), "result": result_of(case, mode)}


@router.post(
    "/{uuid:study_id}/cases/{uuid:case_id}/verdicts",
    url_name="verdicts",
    response=or_refusal({200: Verdict}),
)
def give_verdict(
    request: HttpRequest, study_id: UUID, case_id: UUID, answer: Answer
) -> models.Verdict:
    """For experts. Sending the same answer twice makes one verdict."""
    member = admitted(request, study_id, Role.EXPERT)
    case = get_object_or_404(blinding.readable_cases(member), id=case_id)
    return verdicts.record_verdict(case, member, **answer.model_dump())
