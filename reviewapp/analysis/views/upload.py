import errno
from http import HTTPStatus

from django.http import HttpRequest, JsonResponse, QueryDict
from django.template.response import TemplateResponse
from django.views.decorators.http import require_http_methods

from pipeline.errors import InputError
from pipeline.media.limits import MAX_BYTES, check_size
from reviewapp.analysis import ingest
from reviewapp.analysis.files import scratch_folder
from reviewapp.analysis.forms import UploadForm
from reviewapp.assessments import ASSESSMENTS
from reviewapp.studies.access import for_roles
from reviewapp.studies.forms import reference_choices
from reviewapp.studies.models import Member, Role


@for_roles(Role.COORDINATOR)
def page(request: HttpRequest, member: Member) -> TemplateResponse:
    context = {
        "assessments": ASSESSMENTS.values(),
        "references": reference_choices(),
        "max_bytes": MAX_BYTES,
    }
    return TemplateResponse(request, "analysis/upload.html", context)


@for_roles(Role.COORDINATOR)
@require_http_methods(["PUT"])
def receive(request: HttpRequest, member: Member) -> JsonResponse:
    """Take one file as the whole body, so that nothing is read before the checks have passed.

    The rest comes in a header, since addresses end up in the logs of proxies.
    """
    size = int(request.META.get("CONTENT_LENGTH") or 0)
    form = UploadForm(QueryDict(request.headers.get("Recording-Details", "")))
    if member.study.is_demo:
        return _answer("The demo holds only synthetic recordings.", HTTPStatus.FORBIDDEN)
    if not form.is_valid():
        return _answer(form.first_error(), HTTPStatus.BAD_REQUEST)
    details = form.cleaned_data
    try:
        check_size(size)
        with scratch_folder() as folder:
            arrival = ingest.Arrival(folder / "recording", details.pop("file_name"))
            arrival.path.write_bytes(request.read())
            said = ingest.Details(**details)
            recording = ingest.add_recording(member.study, arrival, said, member.user)
    except ingest.DuplicateError as error:
        return _answer(error.message, HTTPStatus.CONFLICT, url=error.recording.get_absolute_url())
    except InputError as error:
        return _answer(error.message, HTTPStatus.BAD_REQUEST)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        return _answer("The server's disk is full.", HTTPStatus.INSUFFICIENT_STORAGE)
    return _answer("Uploaded", HTTPStatus.CREATED, url=recording.get_absolute_url())


def _answer(message: str, status: HTTPStatus, url: str | None = None) -> JsonResponse:
    return JsonResponse({"message": message, "url": url}, status=status)
