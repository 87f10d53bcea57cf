from dataclasses import replace
from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from models.evaluation import thresholds
from pipeline.types import Bools
from reviewapp.accuracy import plots, readers, report
from reviewapp.accuracy.forms import Assumptions, ThresholdForm
from reviewapp.accuracy.scope import Scope, context_of, scope_of
from reviewapp.plots import with_plots
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role
from reviewapp.studies.setup import change_settings

ASSUMED_MINUTES = 1


@with_plots
@for_roles(*Role)
def explore_thresholds(request: HttpRequest, member: Member) -> TemplateResponse:
    scope = scope_of(request, member)
    context = context_of(scope)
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
