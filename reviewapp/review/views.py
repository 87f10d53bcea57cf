from datetime import timedelta
from http import HTTPStatus
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from reviewapp.annotations import revisions
from reviewapp.annotations.summary import summarise
from reviewapp.forms import refusals_on, submitted
from reviewapp.paging import page_of
from reviewapp.review import blinding, corrections, leases, routing, verdicts
from reviewapp.review.forms import VerdictForm
from reviewapp.review.models import Case, Verdict
from reviewapp.review.visits import visits_around
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, ReadingMode, Role

RECENT_VERDICTS = 10
TAKE_BACK_WITHIN = timedelta(minutes=15)
TAKEN_BACK = "Taken back straight after it was given."


@for_roles(Role.EXPERT)
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    given = member.user.verdicts.filter(case__study=member.study).select_related("case")
    page = page_of(request, blinding.open_to(member).order_by("id").prefetch_related("recording"))
    waiting = member.study.cases.filter(state=Case.State.WAITING).count()
    context = {
        "page": page,
        "for_colleagues": waiting - page.paginator.count,
        "verdicts": given.order_by("-created_at")[:RECENT_VERDICTS],
        "previous": _previous_verdict(member),
    }
    return TemplateResponse(request, "review/queue.html", context)


@for_roles(Role.EXPERT)
def next_case(request: HttpRequest, member: Member) -> HttpResponse:
    return _move_on(request, member, after=None)


@for_roles(Role.EXPERT)
def skip(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(blinding.readable_cases(member) | _withdrawn(member), id=case_id)
    return _move_on(request, member, after=case.id)


@for_roles(Role.EXPERT)
def read_case(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    if gone := _withdrawn(member).filter(id=case_id).first():
        lost = " Your answer was not saved." * (request.method == "POST")
        messages.info(request, f"The participant of case {gone.short_id} has withdrawn.{lost}")
        return _move_on(request, member, after=None)
    case = get_object_or_404(blinding.readable_cases(member), id=case_id)
    own = verdicts.latest_verdict(case, member)
    taking_back = "take-back" in request.GET
    reason = TAKEN_BACK if taking_back else ""
    form = VerdictForm(submitted(request), case.recording.kind, own, reason)
    if form.is_valid():
        with refusals_on(form):
            verdicts.record_verdict(case, member, **form.answer)
            return _move_on(request, member, after=None if own else case.id)

    is_open = blinding.open_to(member).filter(id=case.id).exists()
    if is_open and not leases.hold(member, case) and not form.is_bound:
        messages.info(request, f"A colleague is reading case {case.short_id}.")
        return _move_on(request, member, after=case.id)
    mode = ReadingMode.ASSISTED if own else blinding.reading_mode(member, case)
    blinding.record_sightings(member, [case], mode)
    context = blinding.visible(case, mode) | {
        "case": case,
        "recording": case.recording,
        "mode": mode,
        "form": form,
        "correctable": is_open,
        "correcting": lambda: corrections.latest_job(case),
        "is_open": is_open,
        "taking_back": taking_back,
        "verdict": own,
        "history": blinding.verdicts_for(member, case) if own else [],
        "watching": True,
        "visits": visits_around(member, case) if mode == ReadingMode.ASSISTED else None,
        "own_marks": summarise(revisions.latest(case, member)),
        "can_ask": _may_offer_second_opinion(case, member),
        "previous": None if own else _previous_verdict(member),
        "following": leases.reserve_following(member, case) if is_open else None,
        "others_waiting": blinding.open_to(member).exclude(id=case.id).count(),
    }
    return TemplateResponse(request, "review/case.html", context)


@for_roles(Role.EXPERT)
@require_POST
def renew_lease(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(blinding.readable_cases(member), id=case_id)
    return HttpResponse(status=HTTPStatus.OK if leases.hold(member, case) else HTTPStatus.CONFLICT)


@for_roles(Role.COORDINATOR)
@require_POST
def pull(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(member.study.cases, id=case_id)
    routing.pull_into_review(case, member.user)
    return redirect(case)


def _move_on(request: HttpRequest, member: Member, after: UUID | None) -> HttpResponse:
    if case := leases.take_next(member, after):
        return redirect("case", member.study_id, case.id)
    if blinding.open_to(member).exclude(id__in=[after] if after else []).exists():
        messages.info(request, "Colleagues are reading all the other cases that wait.")
    return redirect("queue", member.study_id)


def _withdrawn(member: Member) -> QuerySet[Case]:
    return member.study.cases.filter(state=Case.State.WITHDRAWN)


def _may_offer_second_opinion(case: Case, member: Member) -> bool:
    return member.study.reads_per_case == 1 and verdicts.can_ask_second_opinion(case, member)


def _previous_verdict(member: Member) -> Verdict | None:
    """The one just given, which the next page shows beside the model's answer."""
    recent = member.user.verdicts.filter(
        case__study=member.study, created_at__gt=timezone.now() - TAKE_BACK_WITHIN
    )
    verdict = recent.select_related("case__recording").order_by("created_at").last()
    if verdict:
        blinding.record_sightings(member, [verdict.case], ReadingMode.ASSISTED)
    return verdict
