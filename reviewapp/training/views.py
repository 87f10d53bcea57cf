from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from models.files import check_size
from models.learning import report
from models.learning.examples import FEWEST_PEOPLE
from pipeline.errors import InputError
from reviewapp.analysis.files import scratch_folder
from reviewapp.analysis.models import Job
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.comparison.cohort import is_withheld
from reviewapp.review.blinding import is_blinded
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role
from reviewapp.training import runs, versions
from reviewapp.training.models import ModelVersion, Trial
from reviewapp.training.suggestions import suggestions_for


@for_roles(Role.COORDINATOR, Role.AUDITOR)
@require_safe
def index(request: HttpRequest, member: Member) -> HttpResponse:
    context = {
        "sections": [_section(member, kind) for kind in ASSESSMENTS],
        "blinded": is_blinded(member),
        "fewest_people": FEWEST_PEOPLE,
    }
    return TemplateResponse(request, "training/index.html", context)


@for_roles(Role.COORDINATOR, Role.AUDITOR)
@require_safe
def progress(request: HttpRequest, member: Member, model_job_id: UUID) -> HttpResponse:
    job = get_object_or_404(runs.jobs_of(member.study), id=model_job_id)
    if not job.is_active:
        return HttpResponseClientRefresh()
    return TemplateResponse(request, "training/_progress.html", {"job": job})


@for_roles(Role.COORDINATOR)
@require_POST
def start(request: HttpRequest, member: Member) -> HttpResponse:
    task = Job.Task.RESCORING if "rescore" in request.POST else Job.Task.TRAINING
    with _refusal_as_message(request):
        runs.request(member, _kind(request), task)
    return redirect("models", member.study_id)


@for_roles(Role.COORDINATOR)
@require_POST
def start_trial(request: HttpRequest, member: Member, version_id: UUID) -> HttpResponse:
    version = get_object_or_404(member.study.model_versions, id=version_id)
    with _refusal_as_message(request):
        runs.request(member, version.kind, Job.Task.TRIAL, version)
    return redirect(version)


@for_roles(Role.COORDINATOR, Role.AUDITOR)
@require_safe
def detail(request: HttpRequest, member: Member, version_id: UUID) -> HttpResponse:
    version = get_object_or_404(member.study.model_versions, id=version_id)
    job = runs.jobs_of(member.study).filter(arguments__version=version.id.hex).first()
    trial = version.trials.order_by("created_at").last()
    context = {
        "version": version,
        "in_use": versions.name_of(versions.in_use(member.study, version.kind), version.kind),
        "was_used": version.promotions.exists(),
        "fitted_on": version.fitted_on.count(),
        "withdrawn": version.fitted_on.filter(withdrawn_at__isnull=False).count(),
        "job": job,
        "may_read_refusal": _may_read_refusal(member, job),
        "trial": trial and _findings(trial, version, member),
        "validation": None if version.imported else _findings(version, version, member),
    }
    return TemplateResponse(request, "training/detail.html", context)


@for_roles(Role.COORDINATOR)
@require_POST
def promote(request: HttpRequest, member: Member, version_id: UUID | None = None) -> HttpResponse:
    """With no version, roll back to the starter."""
    version = get_object_or_404(member.study.model_versions, id=version_id) if version_id else None
    kind = version.kind if version else request.POST.get("kind", "")
    if kind in ASSESSMENTS:
        versions.promote(member, kind, version)
        now = f"New recordings are now analysed by {versions.name_of(version, kind)}."
        messages.success(request, f"{now} Existing cases are unchanged until you rescore them.")
    return redirect("models", member.study_id)


@for_roles(Role.COORDINATOR)
@require_safe
def download(request: HttpRequest, member: Member, version_id: UUID) -> HttpResponseBase:
    version = get_object_or_404(member.study.model_versions, id=version_id)
    if is_withheld(version, member):
        raise PermissionDenied("The file holds the card, which is hidden while you review.")
    with log.writing():
        log.append(Action.MODEL_DOWNLOADED, version, member.user, member.study_id)
    return FileResponse(version.file.open("rb"), as_attachment=True, filename=f"{version}.zip")


@for_roles(Role.COORDINATOR)
@require_POST
def import_model(request: HttpRequest, member: Member) -> HttpResponse:
    with _refusal_as_message(request), scratch_folder() as folder:
        if (upload := request.FILES.get("file")) is None:
            raise InputError("no_file", "Choose a model file.")
        check_size(upload.size or 0)
        (folder / "model.zip").write_bytes(upload.read())
        return redirect(versions.import_version(member, folder / "model.zip"))
    return redirect("models", member.study_id)


@for_roles(Role.EXPERT)
@require_safe
def suggestions(request: HttpRequest, member: Member) -> HttpResponse:
    context = {"suggestions": suggestions_for(member)}
    return TemplateResponse(request, "training/suggestions.html", context)


def _section(member: Member, kind: str) -> dict[str, Any]:
    study = member.study
    its = study.model_versions.filter(kind=kind).select_related("added_by")
    job = runs.jobs_of(study).filter(arguments__kind=kind).first()
    return {
        "assessment": ASSESSMENTS[kind],
        "in_use": versions.in_use(study, kind),
        "was_changed": study.promotions.filter(kind=kind).exists(),
        "versions": its.defer("card", "recipe", "figures").order_by("-created_at"),
        "job": job,
        "may_read_refusal": _may_read_refusal(member, job),
    }


def _may_read_refusal(member: Member, job: Job | None) -> bool:
    """A refusal counts the people of each label, and a colleague's counts those who wait."""
    return job is None or not is_blinded(member) or job.arguments["member"] == member.id.hex


def _findings(row: ModelVersion | Trial, version: ModelVersion, member: Member) -> dict[str, Any]:
    if is_withheld(row, member):
        return {"withheld": True}
    return {
        "against": row.against,
        "time": row.created_at,
        "notes": row.figures["notes"],
        "gains": list(report.gains(row.figures)),
        "tables": list(report.tables(row.figures, version.assessment.labels)),
    }


def _kind(request: HttpRequest) -> str:
    if (kind := request.POST.get("kind")) not in ASSESSMENTS:
        raise InputError("no_kind", "Choose an assessment.")
    return str(kind)


@contextmanager
def _refusal_as_message(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, error.message)
