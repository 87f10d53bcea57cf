from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django_htmx.http import HttpResponseClientRefresh

from models.evaluation.comparison import report
from pipeline.errors import InputError
from reviewapp.assessments import ASSESSMENTS
from reviewapp.comparison import cohort, runs
from reviewapp.labels import label_name
from reviewapp.paging import page_of
from reviewapp.plots import with_plots
from reviewapp.review.blinding import is_blinded
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role


@for_roles(Role.COORDINATOR)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    if (kind := request.POST.get("kind")) in ASSESSMENTS:
        try:
            return redirect(runs.request_comparison(member, kind))
        except InputError as error:
            messages.error(request, error.message)
    recorded = set(member.study.cases.values_list("kind", flat=True).distinct())
    people = {kind: runs.people_by_label(member, kind) for kind in ASSESSMENTS if kind in recorded}
    earlier = member.study.comparisons.select_related("job").defer("figures")
    context = {
        "offers": [(ASSESSMENTS[kind], its, runs.is_enough(its)) for kind, its in people.items()],
        "blinded": is_blinded(member),
        "page": page_of(request, earlier.order_by("-created_at")),
    }
    return TemplateResponse(request, "comparison/index.html", context)


@with_plots
@for_roles(Role.COORDINATOR)
def detail(request: HttpRequest, member: Member, comparison_id: UUID) -> HttpResponse:
    comparison = get_object_or_404(member.study.comparisons.select_related("job"), id=comparison_id)
    context = {"comparison": comparison, "job": comparison.job}
    if "HX-Request" in request.headers:
        if not comparison.job.is_active:
            return HttpResponseClientRefresh()
        return TemplateResponse(request, "analysis/_progress.html", context)
    if cohort.is_withheld(comparison, member):
        return TemplateResponse(request, "comparison/detail.html", context | {"withheld": True})
    shown = comparison.figures and _tables(comparison.figures, request.GET.get("classifier"))
    return TemplateResponse(request, "comparison/detail.html", context | shown)


def _tables(figures: dict[str, Any], asked: str | None) -> dict[str, Any]:
    entries = {entry["name"]: entry for entry in report.entries(figures)}
    chosen = entries.get(asked or "", entries["Logistic"])
    splits = [chosen[split] for split in report.SPLITS]
    return {
        "figures": figures,
        "caution": report.CAUTION,
        "splits": report.SPLITS.values(),
        "headings": [report.METRICS[key][0] for key in report.HEADLINES] * len(splits),
        "rows": {name: report.headlines(entry) for name, entry in entries.items()},
        "chosen": chosen["name"],
        "metrics": [
            (heading, [report.shown(split[key], form) for split in splits])
            for key, (heading, form) in report.METRICS.items()
        ],
        "confusions": {
            title: list(zip(figures["labels"], split["confusion"], strict=True))
            for title, split in zip(report.SPLITS.values(), splits, strict=True)
        },
        "curves": [
            {"label": label_name(label), "split": title, **curve}
            for title, split in zip(report.SPLITS.values(), splits, strict=True)
            for label, curve in split["curves"].items()
        ],
    }
