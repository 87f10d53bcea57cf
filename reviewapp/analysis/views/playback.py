from http import HTTPStatus
from pathlib import Path
from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest, ValidationError
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.views.decorators.http import require_safe
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import MissingFileError, Response, SlicedFile, StaticFile

from pipeline.media.limits import MAX_DURATION_S
from reviewapp.analysis.models import Playback, Recording
from reviewapp.review.blinding import readable_cases
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role

FRAMES_AROUND_S = 5


class RangedFile(StaticFile):  # type: ignore[misc]
    """whitenoise's responder, less its refusal of a range that is one byte long."""

    def get_range_response(
        self, range_header: str, base_headers: list[tuple[str, str]], file: object
    ) -> Response:
        headers = dict(base_headers)
        size = int(headers["Content-Length"])
        start, end = self.get_byte_range(range_header, size)
        if start != end:
            return super().get_range_response(range_header, base_headers, file)
        headers |= {"Content-Length": "1", "Content-Range": f"bytes {start}-{end}/{size}"}
        body = file and SlicedFile(file, start, end)
        return Response(HTTPStatus.PARTIAL_CONTENT, headers.items(), body)


@for_roles(Role.COORDINATOR, Role.EXPERT)
def player(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponseBase:
    """The player alone, for a page that is waiting for the copy."""
    context = {"recording": _watchable(member, recording_id)}
    return TemplateResponse(request, "analysis/_player.html", context)


@for_roles(Role.COORDINATOR, Role.EXPERT)
@require_safe
def stream(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponseBase:
    copy = get_object_or_404(Playback, recording=_watchable(member, recording_id))
    headers = [("Content-Type", copy.content_type), ("Accept-Ranges", "bytes")]
    try:
        file = RangedFile(copy.file.path, headers)
    except MissingFileError as error:
        raise Http404 from error
    response: FileResponse = WhiteNoiseMiddleware.serve(file, request)
    return response


@for_roles(Role.COORDINATOR, Role.EXPERT)
def frames(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponseBase:
    """The times of the frames around a moment, since they need not be evenly spaced."""
    from pipeline.media.timestamps import frame_times  # Every command loads this module.

    copy = get_object_or_404(Playback, recording=_watchable(member, recording_id))
    at_s = moment_asked(request)
    span_s = at_s - FRAMES_AROUND_S, at_s + FRAMES_AROUND_S
    times_s = frame_times(Path(copy.file.path), *span_s) if copy.has_picture else []
    return JsonResponse({"time_s": times_s})


def moment_asked(request: HttpRequest) -> float:
    field = forms.FloatField(min_value=0, max_value=2 * MAX_DURATION_S)
    try:
        return float(field.clean(request.GET.get("at", 0)))
    except ValidationError as error:
        raise BadRequest from error


def _watchable(member: Member, recording_id: UUID) -> Recording:
    recordings = member.study.recordings.all()
    if not member.is_coordinator:
        recordings = recordings.filter(case__in=readable_cases(member))
    return get_object_or_404(recordings, id=recording_id)
