from typing import Any

import numpy as np
from django.http import HttpRequest
from django.template.response import TemplateResponse

from models.evaluation.proof import conditions
from reviewapp.accuracy import groups, plots, readers, report
from reviewapp.accuracy.scope import Scope, context_of, scope_of
from reviewapp.assessments import ASSESSMENTS
from reviewapp.plots import with_plots
from reviewapp.review import blinding
from reviewapp.review.models import Case
from reviewapp.signoff.proof import checks_of
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role
from reviewapp.training import versions

FEWEST_TO_HIDE_IN = 5  # With fewer waiting cases, the headline less the matrices tells of each.


@with_plots
@for_roles(*Role)
def dashboard(request: HttpRequest, member: Member) -> TemplateResponse:
    scope = scope_of(request, member)
    context = context_of(scope)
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


def _kind(request: HttpRequest) -> str:
    kind = request.GET.get("kind", "")
    return kind if kind in ASSESSMENTS else next(iter(ASSESSMENTS))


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
    detailed, withheld = scope.judge(scope.visible), (scope.counted & scope.withheld).sum()
    judged = scope.judge(scope.counted) if withheld >= FEWEST_TO_HIDE_IN else detailed
    curves = report.curves(scope, detailed["model"])
    breakdowns = {by: report.breakdown(scope, by) for by in groups.BREAKDOWNS}
    return {
        "headline": dict.fromkeys(report.FIGURES) | report.accuracies(judged),
        "few_withheld": 0 < withheld < FEWEST_TO_HIDE_IN,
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
