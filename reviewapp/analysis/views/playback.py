from datetime import timedelta
from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from pipeline.media.limits import MAX_DURATION_S
from reviewapp.analysis.models import Playback, Recording
from reviewapp.analysis.ranges import ranged_response
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.review.blinding import readable_cases
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role

FRAMES_AROUND_S = 5
ONE_VIEWING = timedelta(minutes=30)  # A player asks for a file in many pieces.


@for_roles(Role.COORDINATOR, Role.EXPERT)
def player(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponseBase:
    """The player alone, for a page that is waiting for the copy."""
    context = {"recording": _watchable(member, recording_id)}
    return TemplateResponse(request, "analysis/_player.html", context)


@for_roles(Role.COORDINATOR, Role.EXPERT)
@require_safe
def stream(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponseBase:
    return playback_response(request, member, recording_id)


def playback_response(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponseBase:
    copy = get_object_or_404(Playback, recording=_watchable(member, recording_id))
    _log_viewing(member, copy.recording)
    return ranged_response(request, copy.file, copy.content_type)


@for_roles(Role.COORDINATOR, Role.EXPERT)
def frames(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponseBase:
    """The times of the frames around a moment, since they need not be evenly spaced."""
    from pipeline.media.timestamps import frame_times  # Every command loads this module.

    copy = get_object_or_404(Playback, recording=_watchable(member, recording_id))
    at_s = moment_asked(request)
    span_s = at_s - FRAMES_AROUND_S, at_s + FRAMES_AROUND_S
    with copy.file.open("rb") as file:
        return JsonResponse({"time_s": frame_times(file, *span_s) if copy.has_picture else []})


def moment_asked(request: HttpRequest) -> float:
    field = forms.FloatField(min_value=0, max_value=2 * MAX_DURATION_S)
    try:
        return float(field.clean(request.GET.get("at", 0)))
    except ValidationError as error:
        raise BadRequest from error


def _watchable(member: Member, recording_id: UUID) -> Recording:
    recordings = member.study.recordings.all()
    if not member.is_coordinator:
        recordings = recordings.filter(
            case__in=readable_cases(member).filter(recording=recording_id)
        )
    return get_object_or_404(recordings, id=recording_id)


def _log_viewing(member: Member, recording: Recording) -> None:
    entries = Entry.objects.filter(subject_id=recording.id, action=Action.VIEWED, actor=member.user)
    recent = entries.filter(time__gt=timezone.now() - ONE_VIEWING)
    if not recent.exists():
        with log.writing():
            if not recent.exists():
                log.append(Action.VIEWED, recording, member.user, member.study_id)
