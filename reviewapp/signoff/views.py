from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from reviewapp.annotations.summary import summaries_for
from reviewapp.forms import refusals_on
from reviewapp.review import blinding, routing
from reviewapp.review.models import Case
from reviewapp.signoff import signing
from reviewapp.signoff.forms import SignatureForm
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, ReadingMode, Role

BATCH = 200  # Of each list. Django refuses a form of more than 1000 fields.
MORE_SPOT_CHECKS = 10
LISTED = ("study", "kind", "answer", "verdict__created_at")


@for_roles(Role.EXPERT)
def sign_off(request: HttpRequest, member: Member) -> HttpResponse:
    form = SignatureForm(request)
    if form.is_valid():
        with refusals_on(form):
            signature = signing.sign(
                member, form.cleaned_data["grounds"], form.cleaned_data["meaning"]
            )
            count = signature.decisions.count()
            messages.success(request, f"You signed {count} decision{pluralize(count)}.")
            return redirect("sign_off", member.study_id)

    unsigned = signing.reviewed_by(member)
    earliest = unsigned.order_by("verdict__created_at")[:BATCH]
    reviewed = list(earliest.select_related("verdict").only(*LISTED))
    blinding.record_decisions_seen(member, reviewed)
    groups = signing.accepted_in(member.study)
    context = {
        "form": form,
        "chosen": form.cleaned_data.get("grounds", []) if form.is_bound else None,
        "reviewed": reviewed,
        "reviewed_count": unsigned.count(),
        # Without their predictions, since any of them may yet be drawn as a spot check.
        "accepted": [(group, _first_of(group)) for group in groups],
        "can_sign": bool(reviewed) or any(group.proven for group in groups),
        "more_spot_checks": MORE_SPOT_CHECKS,
    }
    return TemplateResponse(request, "signoff/sign_off.html", context)


def _first_of(group: signing.AcceptedCases) -> QuerySet[Case]:
    """An unproven model's cases are not named, so there is nothing to choose between them."""
    return group.cases.order_by("id").only("study", "prediction")[: BATCH if group.proven else 1]


@for_roles(Role.EXPERT)
@require_POST
def more_spot_checks(request: HttpRequest, member: Member) -> HttpResponse:
    for group in signing.accepted_in(member.study):
        if group.model_version == request.POST.get("model"):
            count = routing.draw_spot_checks(group.cases, MORE_SPOT_CHECKS, member.user)
            messages.success(
                request, f"{count} more spot check{pluralize(count)} joined the queue."
            )
    return redirect("queue", member.study_id)


@for_roles(Role.EXPERT)
@require_POST
def pull_accepted(request: HttpRequest, member: Member, prediction_id: UUID) -> HttpResponse:
    """By its prediction, since a case's own id would tell a later spot check in the queue."""
    case = get_object_or_404(member.study.cases, prediction=prediction_id)
    routing.pull_into_review(case, member.user)
    return redirect("case", member.study_id, case.id)


@for_roles(*Role)
def report(request: HttpRequest, member: Member, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(member.study.cases, id=case_id, participant__is_erased=False)
    if case.verdicts.filter(expert=member.user).exists():
        blinding.record_sightings(member, [case], ReadingMode.ASSISTED)
    elif not (member.is_coordinator or member.is_auditor):
        raise Http404
    elif not blinding.disclose(member, [case]):
        return redirect(case)
    decisions = case.signed_decisions.select_related("signature__signer")
    if member.is_expert and case.state == case.State.WAITING:
        decisions = decisions.none()  # An earlier decision is a colleague's answer.
    context = blinding.visible(case, ReadingMode.ASSISTED) | {
        "case": case,
        "recording": case.recording,
        "history": blinding.verdicts_for(member, case),
        "summaries": summaries_for(member, case),
        "signed": decisions.order_by("-created_at"),
        "now": timezone.now(),
    }
    return TemplateResponse(request, "signoff/report.html", context)
