from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from pipeline.errors import InputError
from reviewapp.analysis import jobs
from reviewapp.analysis.models import Job, Prediction
from reviewapp.audit.actions import Action
from reviewapp.audit.checkpoints import MAX_BYTES, Checkpoint
from reviewapp.audit.inspections import request_verification
from reviewapp.audit.models import Entry
from reviewapp.audit.reading import lines
from reviewapp.audit.search import entries_found, understand
from reviewapp.audit.subjects import entries_about
from reviewapp.paging import ROWS_PER_PAGE, search_term
from reviewapp.review import blinding
from reviewapp.review.models import Case
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role

LONGEST_TRAIL = 200


@for_roles(Role.AUDITOR)
def entries(request: HttpRequest, member: Member) -> HttpResponse:
    text, action = search_term(request), request.GET.get("action")
    search = understand(member, text, timezone.now().date())
    if action in Action.values:
        search.actions = [Action(action)]
    before = request.GET.get("before", "")[:15]
    found = entries_found(
        member, search, int(before) if before.isdecimal() else None, ROWS_PER_PAGE + 1
    )
    context = {
        "lines": lines(member, found[:ROWS_PER_PAGE]),
        "older": found[ROWS_PER_PAGE - 1].number if found[ROWS_PER_PAGE:] else None,
        "text": text,
        "search": search,
        "actions": sorted(Action.choices, key=lambda choice: choice[1]),
        "action": action,
        "job": _latest_verification(member),
    }
    return TemplateResponse(request, "audit/entries.html", context)


@for_roles(Role.AUDITOR)
def verification(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method != "POST":
        context = {"job": _latest_verification(member)}
        return TemplateResponse(request, "audit/_verification.html", context)
    kept = request.FILES.get("checkpoint")
    try:
        request_verification(member, Checkpoint.read(kept.read(MAX_BYTES)) if kept else None)
    except InputError as error:
        messages.error(request, error.message)
    return redirect("log", member.study_id)


@for_roles(Role.AUDITOR)
def trail(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    """Who decided this case, on what evidence, and with which model."""
    case = get_object_or_404(member.study.cases, id=case_id)
    if case.participant.is_erased or not blinding.disclose(member, [case]):
        return redirect(case)
    recording = case.recording
    job = recording.jobs.filter(task=Job.Task.REPRODUCTION).first()
    if "HX-Request" in request.headers:
        return TemplateResponse(request, "audit/_reproduction.html", {"case": case, "job": job})
    predictions = Prediction.objects.filter(measurement__recording=recording).defer("evidence")
    signed = case.signed_decisions.select_related("signature__signer").order_by("created_at")
    if member.is_expert and case.state == Case.State.WAITING:
        signed = signed.none()  # An earlier decision is a colleague's answer.
    numbers = entries_about(member, [case.id, recording.id])[-LONGEST_TRAIL:]
    story = Entry.objects.filter(number__in=numbers).order_by("-number")
    context = {
        "case": case,
        "recording": recording,
        "job": job,
        "predictions": predictions.select_related("measurement__corrected_by").order_by(
            "created_at"
        ),
        "routings": case.routings.select_related("prediction").order_by("created_at"),
        "history": blinding.verdicts_for(member, case),
        "signed": signed,
        "sightings": case.sightings.select_related("user").order_by("created_at"),
        "lines": lines(member, list(story)),
    }
    return TemplateResponse(request, "audit/trail.html", context)


@for_roles(Role.AUDITOR)
@require_POST
def reproduce(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(member.study.cases, id=case_id)
    try:
        jobs.request(case.recording, Job.Task.REPRODUCTION, member.user)
    except InputError as error:
        messages.error(request, error.message)
    return redirect("trail", member.study_id, case.id)


def _latest_verification(member: Member) -> Job | None:
    asked = member.study.jobs.filter(task=Job.Task.VERIFICATION, state__in=Job.State.values)
    return asked.order_by("created_at").last()
