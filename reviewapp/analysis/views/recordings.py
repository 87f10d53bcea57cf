from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from reviewapp.analysis import jobs
from reviewapp.annotations.summary import summaries_for
from reviewapp.review import blinding
from reviewapp.review.models import Case
from reviewapp.review.visits import visits_around
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, ReadingMode, Role


@for_roles(Role.COORDINATOR, Role.AUDITOR)
def detail(request: HttpRequest, member: Member, recording_id: UUID) -> HttpResponse:
    recordings = member.study.recordings.select_related("participant").prefetch_related("jobs")
    recording = get_object_or_404(recordings, id=recording_id)
    if recording.participant.is_erased:
        receipt = recording.participant.withdrawals.get(erased=True)
        return redirect("withdrawal", member.study_id, receipt.id)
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
