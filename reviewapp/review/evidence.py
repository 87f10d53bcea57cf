"""The routes that an assessment's evidence uses, beyond the page that holds it."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from pipeline.errors import InputError
from reviewapp.analysis.views.playback import moment_asked
from reviewapp.review import blinding
from reviewapp.review.corrections import correct_measurement, latest_job
from reviewapp.review.forms import CorrectionForm
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, ReadingMode, Role


@for_roles(Role.COORDINATOR, Role.EXPERT)
@require_safe
def overlay(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponse:
    cases = member.study.cases if member.is_coordinator else blinding.readable_cases(member)
    case = get_object_or_404(cases, recording=recording_id, participant__is_erased=False)
    if member.is_expert and blinding.reading_mode(member, case) == ReadingMode.BLIND:
        raise PermissionDenied("This study is read without the measurements.")
    with case.shown.measurement.file.open("rb") as file:
        drawn = case.recording.assessment.overlay(file, moment_asked(request))
    return JsonResponse(drawn, json_dumps_params={"separators": (",", ":")})


@for_roles(Role.EXPERT)
@require_POST
def correct(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(blinding.readable_cases(member), id=case_id)
    form = CorrectionForm(request.POST)
    try:
        if not form.is_valid():
            raise InputError("bad_correction", "The correction did not arrive whole.")
        if not correct_measurement(case, member, **form.cleaned_data):
            messages.success(request, "Measured again with your correction.")
    except InputError as error:
        messages.error(request, error.message)
    return redirect("case", member.study_id, case.id)


@for_roles(Role.EXPERT)
@require_safe
def correction(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    """The progress of a correction that a worker makes."""
    case = get_object_or_404(blinding.readable_cases(member), id=case_id)
    job = latest_job(case)
    if not (job and job.is_active):
        return HttpResponseClientRefresh()
    return TemplateResponse(request, "review/_correcting.html", {"case": case, "correcting": job})
