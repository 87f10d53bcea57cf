from uuid import UUID

from django.db.models import Count, Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from reviewapp.analysis import jobs
from reviewapp.analysis.models import Job
from reviewapp.annotations.summary import summaries_for
from reviewapp.paging import page_of, search_term
from reviewapp.review import blinding
from reviewapp.review.models import Case
from reviewapp.review.visits import visits_around
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, ReadingMode, Role

FILTERS = {
    "working": ("Being analysed", Q(jobs__task=Job.Task.ANALYSIS, jobs__state__in=Job.ACTIVE)),
    "failed": ("Failed", Q(id__in=Job.objects.filter(state=Job.State.FAILED).values("recording"))),
    **{state.value: (state.label, Q(case__state=state)) for state in Case.State},
    "accepted": (Case.State.ACCEPTED.label, Q(case__state=Case.State.ACCEPTED, case__signed=False)),
    "signed": ("Signed", Q(case__signed=True)),
}


@for_roles(Role.COORDINATOR, Role.AUDITOR)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    study, search, state = member.study, search_term(request), request.GET.get("state")
    # Counted before the rows are read, or a job could end in between and leave them stale for good.
    active = dict(
        study.jobs.filter(state__in=Job.ACTIVE).values_list("task").annotate(count=Count("id"))
    )
    found = study.recordings.order_by("-created_at")
    if search:
        found = found.filter(
            Q(participant__code__icontains=search) | Q(file_name__icontains=search)
        )
    if state in FILTERS:
        found = found.filter(FILTERS[state][1])
    cases = Case.objects.select_related("prediction", "verdict").defer(
        "prediction__evidence", "prediction__explanation"
    )
    page = page_of(request, found.prefetch_related("participant", "jobs", Prefetch("case", cases)))
    context = {
        "page": page,
        "disclosed": blinding.disclose(member, [r.case for r in page if hasattr(r, "case")]),
        "active": active,
        "failed_renders": study.jobs.filter(state=Job.State.FAILED, task=Job.Task.DEMO),
        "search": search,
        "state": state,
        "states": {key: name for key, (name, _) in FILTERS.items()},
    }
    template = "_recordings.html" if "HX-Request" in request.headers else "recordings.html"
    return TemplateResponse(request, f"analysis/{template}", context)


@for_roles(Role.COORDINATOR, Role.AUDITOR)
def detail(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponse:
    recordings = member.study.recordings.select_related("participant").prefetch_related("jobs")
    recording = get_object_or_404(recordings, id=recording_id)
    job = recording.analysis_job
    if "HX-Request" in request.headers:
        if not job.is_active:
            return HttpResponseClientRefresh()
        return TemplateResponse(request, "analysis/_progress.html", {"job": job})
    case = Case.objects.filter(recording=recording).first()
    context: dict[str, object] = {"recording": recording, "job": job, "case": case}
    if case and blinding.disclose(member, [case]):
        context |= blinding.visible(case, ReadingMode.ASSISTED)
        context["history"] = blinding.verdicts_for(member, case)
        context["summaries"] = summaries_for(member, case)
        context["visits"] = visits_around(member, case)
        context["watching"] = member.is_coordinator
        context["routings"] = case.routings.order_by("created_at")
    return TemplateResponse(request, "analysis/recording.html", context)


@for_roles(Role.COORDINATOR, Role.AUDITOR)
@require_POST
def reveal(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponse:
    """Let someone who is also an expert give up their blinding on one case."""
    case = get_object_or_404(member.study.cases, recording=recording_id)
    blinding.record_sightings(member, [case], ReadingMode.ASSISTED)
    return redirect(case.recording)


@for_roles(Role.COORDINATOR)
@require_POST
def retry(request: HttpRequest, member: Member, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(member.study.jobs, id=job_id)
    jobs.retry(job, member.user)
    return redirect(job.recording) if job.recording else redirect("recordings", job.study_id)
