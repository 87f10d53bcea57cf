from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from reviewapp.analysis.models import Job
from reviewapp.cohort import bulk, listing
from reviewapp.cohort.backlog import backlog_of
from reviewapp.cohort.forms import FilterForm
from reviewapp.cohort.trends import trends
from reviewapp.paging import ROWS_PER_PAGE, page_of_many
from reviewapp.plots import with_plots
from reviewapp.review import blinding
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role

ACTIONS = {
    "retry": (bulk.retry, "Retrying", "failed or was cancelled"),
    "cancel": (bulk.cancel, "Cancelled", "is queued or running"),
    "reanalyse": (bulk.reanalyse, "Analysing again", "can be analysed again now"),
}


@for_roles(Role.COORDINATOR, Role.AUDITOR)
def recordings(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, FilterForm(request.GET, member)
    # Counted before the rows are read, or a job could end in between and leave them stale for good.
    backlog = backlog_of(study)
    found = listing.with_states(form.recordings())
    page = page_of_many(request, found, listing.with_confidence(study, found, form.order))
    cases = [recording.case for recording in page if hasattr(recording, "case")]
    context = {
        "form": form,
        "page": page,
        "disclosed": blinding.disclose(member, cases),
        "backlog": backlog,
        "failed_renders": study.jobs.filter(state=Job.State.FAILED, task=Job.Task.DEMO),
        "failed_erasures": study.jobs.filter(state=Job.State.FAILED, task=Job.Task.ERASURE),
        "experts": lambda: [m for m in study.members.select_related("user") if m.is_expert],
    }
    template = "_recordings.html" if "HX-Request" in request.headers else "recordings.html"
    return TemplateResponse(request, f"cohort/{template}", context)


@for_roles(Role.COORDINATOR)
@require_POST
def act(request: HttpRequest, member: Member) -> HttpResponse:
    """On the ticked recordings, or on all that the address's filters find."""
    chosen, action = FilterForm(request.GET, member).recordings(), request.POST.get("action")
    try:
        if request.POST.get("scope") != "all":
            chosen = chosen.filter(id__in=[str(each) for each in request.POST.getlist("chosen")])
        expert = request.POST.get("expert")
        assignee = get_object_or_404(member.study.members, id=expert) if expert else None
    except ValidationError as error:
        raise BadRequest from error
    if action in ACTIONS:
        do, done, lack = ACTIONS[action]
        count = do(chosen, member.user)
    elif action == "assign" and (assignee is None or assignee.is_expert):
        count = bulk.assign(chosen, assignee, member.user)
        done = f"Assigned to {assignee or 'any expert'}"
        lack = "waits for a read that can be moved there"
    else:
        raise BadRequest
    if count:
        more = " That is the most at once: repeat it for the rest." * (count >= bulk.MOST_AT_ONCE)
        messages.success(request, f"{done}: {count} recording{pluralize(count)}.{more}")
    else:
        messages.warning(request, f"Nothing was changed: no chosen recording {lack}.")
    return redirect(reverse("recordings", args=[member.study_id], query=request.GET))


@with_plots
@for_roles(Role.COORDINATOR)
def participant(request: HttpRequest, member: Member, participant_id: UUID) -> HttpResponse:
    person = get_object_or_404(member.study.participants, id=participant_id)
    theirs = person.recordings.select_related("case__prediction", "case__corrected")
    visits = theirs.prefetch_related("jobs", "case__participant").order_by("-created_at")
    shown = sorted(visits[:ROWS_PER_PAGE], key=lambda each: (each.day, each.created_at))
    cases = [] if person.is_erased else [each.case for each in shown if hasattr(each, "case")]
    disclosed = list(blinding.disclose(member, cases))
    context = {
        "participant": person,
        "recordings": shown,
        "disclosed": disclosed,
        "hidden": len(cases) - len(disclosed),
        "trends": list(trends(disclosed)),
        "withdrawals": person.withdrawals.order_by("created_at"),
    }
    return TemplateResponse(request, "cohort/participant.html", context)
