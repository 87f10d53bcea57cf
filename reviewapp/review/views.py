from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from reviewapp.forms import refusals_on, submitted
from reviewapp.paging import page_of
from reviewapp.plots import for_evidence
from reviewapp.review import blinding
from reviewapp.review.forms import VerdictForm
from reviewapp.review.models import Case
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, ReadingMode, Role

RECENT_VERDICTS = 10


@for_roles(Role.EXPERT)
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    verdicts = member.user.verdicts.filter(case__study=member.study).select_related("case")
    context = {
        "page": page_of(request, _waiting(member).prefetch_related("recording")),
        "verdicts": verdicts.order_by("-created_at")[:RECENT_VERDICTS],
    }
    return TemplateResponse(request, "review/queue.html", context)


@for_roles(Role.EXPERT)
def next_case(request: HttpRequest, member: Member) -> HttpResponse:
    if case := _waiting(member).first():
        return redirect("case", member.study_id, case.id)
    return redirect("queue", member.study_id)


@for_roles(Role.EXPERT)
def read_case(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(blinding.readable_cases(member), id=case_id)
    form = VerdictForm(submitted(request), case.recording.kind)
    if form.is_valid():
        with refusals_on(form):
            record_verdict(case, member, **form.cleaned_data)
            return redirect("case", member.study_id, case.id)

    verdict = case.verdicts.filter(expert=member.user).first()
    mode = ReadingMode.ASSISTED if verdict else blinding.reading_mode(member, case)
    blinding.record_sightings(member, [case], mode)
    others = _waiting(member).exclude(id=case.id)
    context = blinding.visible(case, mode) | {
        "case": case,
        "recording": case.recording,
        "mode": mode,
        "form": form,
        "correctable": case.state == Case.State.WAITING,
        "verdict": verdict,
        "following": others.filter(id__gt=case.id).first() or others.first(),
        "others_waiting": others.count(),
    }
    page = TemplateResponse(request, "review/case.html", context)
    return for_evidence(case.recording.assessment, page)


def _waiting(member: Member) -> QuerySet[Case]:
    """In the order of their random ids, which says nothing of why or when each was queued."""
    return member.study.cases.filter(state=Case.State.WAITING).order_by("id")
