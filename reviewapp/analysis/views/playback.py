from http import HTTPStatus
from uuid import UUID

from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.views.decorators.http import require_safe
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import MissingFileError, Response, SlicedFile, StaticFile

from reviewapp.analysis.models import Playback, Recording
from reviewapp.review.blinding import readable_cases
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role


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


def _watchable(member: Member, recording_id: UUID) -> Recording:
    recordings = member.study.recordings.all()
    if not member.is_coordinator:
        recordings = recordings.filter(case__in=readable_cases(member))
    return get_object_or_404(recordings, id=recording_id)
