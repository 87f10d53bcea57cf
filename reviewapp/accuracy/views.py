from dataclasses import replace
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from models.evaluation import thresholds
from models.evaluation.proof import conditions
from pipeline.types import Bools
from reviewapp.accuracy import groups, plots, readers, report
from reviewapp.accuracy.forms import Assumptions, ThresholdForm
from reviewapp.accuracy.scope import Scope, scope_of
from reviewapp.accuracy.selection import select
from reviewapp.assessments import ASSESSMENTS
from reviewapp.columns import Columns
from reviewapp.paging import ROWS_PER_PAGE
from reviewapp.plots import with_plots
from reviewapp.review import blinding
from reviewapp.review.models import Case, Verdict
from reviewapp.signoff.proof import checks_of
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role
from reviewapp.studies.setup import change_settings
from reviewapp.training import versions

ASSUMED_MINUTES = 1


@with_plots
@for_roles(*Role)
def dashboard(request: HttpRequest, member: Member) -> TemplateResponse:
    scope = scope_of(request, member)
    context = _about(scope)
    if scope:
        context["tallies"] = report.counts(groups.tallies(scope.table))
        context["unanalysed"] = max(scope.recordings[scope.assessment] - len(scope.table.ids), 0)
    if scope and scope.present.any():
        context |= _workload(scope) | _accuracy(scope)
    return TemplateResponse(request, "accuracy/dashboard.html", context)


@for_roles(*Role)
def proof(request: HttpRequest, member: Member) -> TemplateResponse:
    """Like `agreement`, it reads the cases' history, so the dashboard does not wait for it."""
    study, kind = member.study, _kind(request)
    version = versions.name_of(versions.in_use(study, kind), kind)
    cases = study.cases.filter(kind=kind)
    # With nothing accepted, any check would be a spot check, and could be one that waits.
    withheld = (
        blinding.is_blinded(member)
        and cases.filter(state=Case.State.WAITING).exists()
        and not cases.filter(state=Case.State.ACCEPTED, model_version=version).exists()
    )
    found = [] if withheld else conditions(checks_of(study, kind, version))
    unmet = sum(not condition.met for condition in found)
    context = {"kind": kind, "version": version, "conditions": found, "unmet": unmet}
    return TemplateResponse(request, "accuracy/_proof.html", context)


@for_roles(*Role)
def agreement(request: HttpRequest, member: Member) -> TemplateResponse:
    kind = _kind(request)
    reads = readers.second_reads(member.study, kind)
    return TemplateResponse(request, "accuracy/_agreement.html", {"kind": kind, "reads": reads})


@for_roles(*Role)
def cases(request: HttpRequest, member: Member) -> TemplateResponse:
    scope = scope_of(request, member)
    context = _about(scope)
    if scope and len(scope.table.ids):
        chosen, context["description"] = select(scope, request.GET)
        if not (member.is_coordinator or member.is_auditor):
            read = Columns(Verdict.objects.filter(expert=member.user), "case")
            own = scope.table.has_id(read.texts("case")) & scope.present
            context["not_read"], chosen = int(np.sum(chosen & ~own)), chosen & own
        newest_first = scope.table.ids[chosen][::-1].tolist()
        page = Paginator(newest_first, ROWS_PER_PAGE).get_page(request.GET.get("page"))
        found = member.study.cases.filter(id__in=list(page)).order_by("-created_at")
        rows = list(found.select_related("participant", "verdict"))
        present = [case for case in rows if not case.participant.withdrawn_at]
        context |= {"page": page, "rows": rows, "disclosed": blinding.disclose(member, present)}
    return TemplateResponse(request, "accuracy/cases.html", context)


@with_plots
@for_roles(*Role)
def explorer(request: HttpRequest, member: Member) -> TemplateResponse:
    scope = scope_of(request, member)
    context = _about(scope)
    if scope and scope.explored.any():
        pace = readers.pace(scope.table)
        defaults = {
            "target": f"{100 * thresholds.DEFAULT_TARGET:g}",
            "expert_accuracy": f"{100 * thresholds.DEFAULT_EXPERT_ACCURACY:g}",
            "minutes": f"{max(pace.median_s / 60, 0.01) if pace else ASSUMED_MINUTES:.3g}",
        }
        form = Assumptions(defaults | request.GET.dict())
        form.fields["minutes"].help_text = (
            f"The median here is {defaults['minutes']}." if pace else "Assumed: none is timed yet."
        )
        experts = report.accuracies(scope.judge(scope.counted)).get("experts")
        context |= {"form": form, "experts": experts}
        if form.is_valid():
            context |= _explored(scope, **form.cleaned_data)
    return TemplateResponse(request, "accuracy/explorer.html", context)


@for_roles(Role.COORDINATOR)
@require_POST
def apply_threshold(request: HttpRequest, member: Member) -> HttpResponse:
    form = ThresholdForm(request.POST)
    if form.is_valid():
        threshold = form.cleaned_data["threshold"]
        change_settings(member.study, member.user, threshold=threshold)
        messages.success(request, f"The threshold is now {threshold:g}, for later cases only.")
    else:
        messages.error(request, "That is not one of the explorer's thresholds.")
    return redirect(f"{reverse('explorer', args=[member.study_id])}?{request.GET.urlencode()}")


def _kind(request: HttpRequest) -> str:
    kind = request.GET.get("kind", "")
    return kind if kind in ASSESSMENTS else next(iter(ASSESSMENTS))


def _about(scope: Scope | None) -> dict[str, Any]:
    if scope is None:
        return {}
    return {
        "scope": scope,
        "standards": report.counts(scope.standards),
        "withholding": scope.withheld.any(),
        "cases_link": f"{reverse('accuracy_cases', args=[scope.member.study_id])}?{scope.query}",
    }


def _workload(scope: Scope) -> dict[str, Any]:
    table, pace = scope.table, readers.pace(scope.table)
    waiting = table.waiting
    sent, present = int(np.sum(waiting | table.reviewed)), int(scope.present.sum())
    return {
        "sent": {"cases": sent, "of": present, "share": sent / present},
        "waiting": int(waiting.sum()),
        "waiting_since": waiting.any() and table.day[waiting][0].item(),
        "backlog_h": pace and waiting.sum() * pace.median_s / 3600,
        "reasons": {} if scope.withheld.any() else report.counts(groups.by_reason(table)),
        "pace": pace,
    }


def _accuracy(scope: Scope) -> dict[str, Any]:
    judged = scope.judge(scope.counted)
    detailed = scope.judge(scope.visible) if scope.withheld.any() else judged
    curves = report.curves(scope, detailed["model"])
    breakdowns = {by: report.breakdown(scope, by) for by in groups.BREAKDOWNS}
    return {
        "headline": dict.fromkeys(report.FIGURES) | report.accuracies(judged),
        "hidden_errors": report.hidden_errors(scope, judged),
        "unsampled": report.unsampled(scope, detailed["model"]),
        "accepted": int(
            np.sum((scope.counted & ~scope.table.outcomes.fitted)[scope.table.accepted])
        ),
        "confusions": {
            n: report.confusion(scope, each) for n, each in detailed.items() if len(each)
        },
        "curves": curves,
        "roc_plot": curves and plots.roc(curves),
        "calibration_plot": curves and plots.calibration(curves),
        "time_plot": plots.over_time(breakdowns["period"]),
        "columns": list(judged),
        "breakdowns": [
            (by, groups.BREAKDOWNS[by][0], rows) for by, rows in breakdowns.items() if rows
        ],
    }


def _explored(
    scope: Scope, target: float, expert_accuracy: float, minutes: float
) -> dict[str, Any]:
    study = scope.member.study

    def explore(cases: Bools) -> thresholds.Explorer:
        return thresholds.explore(
            scope.table.outcomes[cases],
            scope.has_references,
            expert_accuracy / 100,
            study.spot_check_rate,
        )

    whole, visible = explore(scope.explored), scope.explored & ~scope.withheld
    points = []
    if visible.any():
        shown = explore(visible)
        points = [shown.at(each) for each in sorted({*thresholds.CANDIDATES, study.threshold})]
        if scope.withheld.any():  # Without the waiting cases, which are the hard ones, none holds.
            points = [replace(point, bound=None) for point in points]
    return {
        "target": target / 100,
        "recommended": whole.recommend(target / 100),
        "sample": whole.sample,
        "labels": len(np.unique(whole.sample.label)),
        "points": [(point, point.share_reviewed * 100 * minutes / 60) for point in points],
        "cases": int(visible.sum()),
        "plot": plots.thresholds(points, target / 100, minutes),
    }
