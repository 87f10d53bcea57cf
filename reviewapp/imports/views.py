from http import HTTPStatus
from io import BytesIO

from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, HttpRequest, JsonResponse
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from pipeline.errors import InputError
from pipeline.tables.limits import MAX_BYTES
from reviewapp.imports.importing import fill_blanks
from reviewapp.imports.preview import as_json, plan_for, read_listing, to_fingerprint
from reviewapp.imports.template import template_sheet
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role
from reviewapp.uploads.transfer import unfinished


@for_roles(Role.COORDINATOR)
def page(request: HttpRequest, member: Member) -> TemplateResponse:
    context = {"max_sheet_bytes": MAX_BYTES, "unfinished": unfinished(member)}
    return TemplateResponse(request, "imports/import.html", context)


@for_roles(Role.COORDINATOR)
def template(request: HttpRequest, member: Member) -> FileResponse:
    return FileResponse(BytesIO(template_sheet()), as_attachment=True, filename="cohort.xlsx")


@for_roles(Role.COORDINATOR)
@require_POST
def alike(request: HttpRequest, member: Member) -> JsonResponse:
    """Which files the page should fingerprint before it asks for a preview."""
    try:
        listing = read_listing(_sent(request, "listing"))
    except InputError as error:
        return _refusal(error)
    return JsonResponse({"paths": to_fingerprint(member.study, listing)})


@for_roles(Role.COORDINATOR)
@require_POST
def plan(request: HttpRequest, member: Member, *, start: bool) -> JsonResponse:
    """To `start` is to write what the sheet says of people. The page then uploads the files."""
    study = member.study
    try:
        if study.is_demo:
            raise InputError("demo", "The demo holds only synthetic recordings.")
        planned = plan_for(study, _sent(request, "sheet"), read_listing(_sent(request, "listing")))
        if start:
            fill_blanks(study, planned.items, member.user)
    except InputError as error:
        return _refusal(error)
    return JsonResponse(as_json(study, planned))


def _sent(request: HttpRequest, name: str) -> UploadedFile[bytes]:
    for file in request.FILES.getlist(name):
        return file
    raise InputError("missing", "Choose a folder and a sheet.")


def _refusal(error: InputError) -> JsonResponse:
    return JsonResponse({"message": error.message}, status=HTTPStatus.BAD_REQUEST)
