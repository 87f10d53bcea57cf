from collections.abc import Iterable
from http import HTTPStatus
from itertools import islice
from uuid import UUID

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from pipeline.annotations.files import FORMATS, Reading, check_size, read_marks
from pipeline.errors import InputError
from reviewapp.analysis.files import scratch_folder
from reviewapp.annotations import revisions
from reviewapp.annotations.forms import ChangeForm
from reviewapp.annotations.models import Revision
from reviewapp.annotations.summary import may_see_colleagues, summarise
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review.blinding import readable_cases
from reviewapp.review.models import Case
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role

NAMES_LISTED = 12


@for_roles(Role.EXPERT)
@require_POST
def annotate(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(readable_cases(member), id=case_id)
    form = ChangeForm(request.POST)
    try:
        if not form.is_valid():
            raise InputError("bad_mark", "The change did not arrive whole.")
        summary = summarise(revisions.revise(case, member, **form.cleaned_data))
    except InputError as error:
        return JsonResponse({"error": error.message}, status=HTTPStatus.BAD_REQUEST)
    context = {"summary": summary, "study": member.study, "recording": case.recording}
    html = render_to_string("annotations/_own.html", context, request)
    return JsonResponse({"marks": summary.marks if summary else [], "summary": html})


@for_roles(Role.EXPERT)
@require_POST
def import_marks(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(readable_cases(member), id=case_id)
    try:
        reading = _read(request.FILES.get("file"), case)
        revisions.revise(case, member, reading.marks, source=Revision.Source.IMPORT)
    except InputError as error:
        messages.error(request, f"Nothing was imported. {error.message}")
        return redirect("case", member.study_id, case.id)
    if reading.taken:
        taken = (f"{_quoted(name)} as {meant} ({n})" for (name, meant), n in reading.taken.items())
        messages.success(request, f"Imported {_listed(taken)}.")
    if reading.left_out:
        names = _listed(f"{_quoted(name)} ({n})" for name, n in reading.left_out.items())
        messages.warning(request, f"Left out, as naming no kind or region of mark: {names}.")
    return redirect("case", member.study_id, case.id)


@for_roles(Role.EXPERT)
@require_POST
def restore(request: HttpRequest, member: Member, revision_id: UUID) -> HttpResponse:
    revision = get_object_or_404(
        Revision, id=revision_id, case__study=member.study, expert=member.user
    )
    revisions.restore(revision, member)
    return redirect("case", member.study_id, revision.case_id)


@for_roles(*Role)
def export(request: HttpRequest, member: Member, revision_id: UUID) -> HttpResponse:
    """Named after the case, since the participant's code and the file's name may be withheld."""
    revision = get_object_or_404(Revision, id=revision_id, case__study=member.study)
    case, form = revision.case, FORMATS.get(request.GET.get("format", "elan"))
    scheme = case.recording.assessment.scheme
    is_own = revision.expert_id == member.user_id
    if not (form and scheme and (is_own or may_see_colleagues(member, case))):
        raise Http404
    name = f"case-{case.short_id}-v{revision.number}"
    with log.writing():
        log.append(Action.EXPORTED, case, member.user, case.study_id, file=name + form.suffix)
    return HttpResponse(
        form.write(revisions.marks_at(revision), scheme, name),
        f"{form.content_type}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name + form.suffix)},
    )


def _read(upload: UploadedFile[bytes] | None, case: Case) -> Reading:
    scheme = case.recording.assessment.scheme
    if upload is None or scheme is None:
        raise InputError("no_file", "Choose an ELAN file or a BORIS table.")
    check_size(upload.size or 0)
    with scratch_folder() as folder:
        (folder / "marks").write_bytes(upload.read())
        reading = read_marks(folder / "marks", scheme, revisions.duration_ms(case))
    if not (reading.marks or reading.left_out):
        raise InputError("empty", "The file has no annotations.")
    return reading


def _quoted(name: str) -> str:
    return f"“{Truncator(name).chars(60)}”"


def _listed(items: Iterable[str]) -> str:
    first = list(islice(items, NAMES_LISTED + 1))
    return "; ".join(first[:NAMES_LISTED]) + ("; and more" if first[NAMES_LISTED:] else "")
