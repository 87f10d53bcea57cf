"""Studies, their recordings and their exports."""

from collections.abc import Collection
from datetime import date, datetime
from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, P, QueryEx, Router, Schema

from reviewapp.analysis.models import Recording
from reviewapp.analysis.views.playback import playback_response
from reviewapp.api.refusals import or_refusal
from reviewapp.api.results import Result, result_of
from reviewapp.cohort.listing import State, in_state, state_of, with_states
from reviewapp.exports.views import export_response
from reviewapp.review import blinding
from reviewapp.review.models import Case
from reviewapp.studies.access import admitted, signed_in
from reviewapp.studies.models import ReadingMode, Role

Limit = QueryEx[int, P(ge=1, le=500)]

router = Router(tags=["Recordings"])


class Study(Schema):
    id: UUID
    name: str
    roles: list[Role]


class Decision(Schema):
    label: str
    by: Literal["experts", "model"]
    provisional: bool = Field(description="True of the model's, until an expert signs it.")
    signed: bool


class Status(Schema):
    id: UUID
    participant: str
    kind: str
    file_name: str
    sha256: str
    visit: str
    recorded_on: date | None
    condition: str
    created_at: datetime
    state: State
    progress: float
    error: str | None
    decision: Decision | None


class Analysed(Status):
    result: Result | None = Field(description="Null too while it would unblind you as an expert.")


@router.get("", url_name="studies", response=or_refusal({200: list[Study]}))
def list_studies(request: HttpRequest) -> list[dict[str, Any]]:
    memberships = signed_in(request).memberships.select_related("study").order_by("study__name")
    return [vars(each.study) | {"roles": each.roles} for each in memberships if each.roles]


@router.get(
    "/{uuid:study_id}/recordings", url_name="recordings", response=or_refusal({200: list[Status]})
)
def list_recordings(
    request: HttpRequest,
    study_id: UUID,
    state: State | None = None,
    after: UUID | None = None,
    limit: Limit = 100,
) -> list[dict[str, Any]]:
    """For coordinators and auditors, by id. To go on, give the last one's id as `after`."""
    member = admitted(request, study_id, Role.COORDINATOR, Role.AUDITOR)
    found = member.study.recordings.order_by("id")
    found = found.filter(id__gt=after) if after else found
    recordings = with_states(in_state(member.study, found, state) if state else found)[:limit]
    cases = [each.case for each in recordings if hasattr(each, "case") and each.case.decision]
    disclosed = set(blinding.disclose(member, cases))
    return [_status(recording, disclosed) for recording in recordings]


@router.get(
    "/{uuid:study_id}/recordings/{uuid:recording_id}",
    url_name="recording",
    response=or_refusal({200: Analysed}),
)
def get_recording(request: HttpRequest, study_id: UUID, recording_id: UUID) -> dict[str, Any]:
    """For coordinators and auditors."""
    member = admitted(request, study_id, Role.COORDINATOR, Role.AUDITOR)
    recording = get_object_or_404(with_states(member.study.recordings.all()), id=recording_id)
    cases = Case.objects.filter(recording=recording, participant__is_erased=False)
    disclosed = blinding.disclose(member, list(cases))
    result = next((result_of(case, ReadingMode.ASSISTED) for case in disclosed), None)
    return _status(recording, disclosed) | {"result": result}


@router.get(
    "/{uuid:study_id}/recordings/{uuid:recording_id}/playback",
    url_name="playback",
    response=or_refusal({200: bytes, 206: bytes}),
)
def play_recording(request: HttpRequest, study_id: UUID, recording_id: UUID) -> HttpResponseBase:
    """The playback copy, for coordinators and for the case's experts. It takes a `Range`."""
    member = admitted(request, study_id, Role.COORDINATOR, Role.EXPERT)
    return playback_response(request, member, recording_id)


@router.get("/{uuid:study_id}/exports/{name}", url_name="export", response=or_refusal({200: bytes}))
def export(request: HttpRequest, study_id: UUID, name: str) -> HttpResponseBase:
    """For coordinators: any file of the Export page, such as `decisions.csv` or `all.xlsx`."""
    return export_response(admitted(request, study_id, Role.COORDINATOR), name)


def _status(recording: Recording, disclosed: Collection[Case]) -> dict[str, Any]:
    job, case, decision = recording.analysis_job, getattr(recording, "case", None), None
    if case and case in disclosed and case.decision:
        by = "experts" if case.answer else "model"
        decision = {"label": case.decision, "by": by, "signed": case.signed}
        decision["provisional"] = case.is_provisional
    return vars(recording) | {
        "participant": str(recording.participant),
        "state": state_of(recording),
        "progress": 1 if job.state == job.State.DONE else job.progress,
        "error": job.error_message or None,
        "decision": decision,
    }
