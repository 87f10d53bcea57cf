"""The cases behind a figure, picked from the table that the figure came from."""

from typing import NamedTuple

import numpy as np
from django import forms
from django.http import Http404, QueryDict

from models.evaluation.diagnostics import RISK_BANDS, band_of
from models.evaluation.hybrid import label_codes
from models.evaluation.thresholds import decides
from pipeline.types import Bools
from reviewapp.accuracy import groups, readers
from reviewapp.accuracy.report import FIGURES, with_risk
from reviewapp.accuracy.scope import STANDARDS, Scope
from reviewapp.labels import label_name
from reviewapp.signoff.proof import checked_cases


class Selection(NamedTuple):
    cases: Bools
    description: list[str]


class Filters(forms.Form):
    """What a link on the dashboard can ask for."""

    show = forms.CharField(required=False)
    by = forms.ChoiceField(choices=[(by, by) for by in groups.BREAKDOWNS], required=False)
    group = forms.CharField(required=False)
    figure = forms.ChoiceField(choices=[(name, name) for name in FIGURES], required=False)
    truth = forms.CharField(required=False)
    not_truth = forms.CharField(required=False)
    given = forms.CharField(required=False)
    curves = forms.BooleanField(required=False)
    band = forms.IntegerField(min_value=0, max_value=len(RISK_BANDS) - 2, required=False)
    below = forms.FloatField(min_value=0, max_value=1, required=False)


def select(scope: Scope, query: QueryDict) -> Selection:
    form = Filters(query)
    if not form.is_valid():
        raise Http404
    asked = form.cleaned_data
    if asked["show"]:
        return Selection(_named(scope, asked["show"]) & ~scope.withheld, [asked["show"]])

    cases, words = scope.visible, [f"Judged against {STANDARDS[scope.standard]}"]
    if asked["by"]:
        title, grouped = groups.BREAKDOWNS[asked["by"]]
        cases = cases & grouped(scope.table).get(asked["group"], False)
        words.append(f"{title}: {asked['group']}")
    if asked["below"] is not None:
        cases = cases & scope.explored & ~decides(scope.table.outcomes, asked["below"])
        words.append(f"For an expert at a threshold of {asked['below']:g}, spot checks aside")
    if not asked["figure"]:
        return Selection(cases, words)

    answers = scope.judge(cases).get(asked["figure"])
    if answers is None:
        raise Http404
    words.append(f"Figure: {asked['figure']}")
    codes = label_codes(list(scope.assessment.labels))
    for name, column, compare, wording in [
        ("truth", "truth", np.equal, "Truth: "),
        ("not_truth", "truth", np.not_equal, "Truth: anything but "),
        ("given", "given", np.equal, "Called: "),
    ]:
        if label := asked[name]:
            if label not in codes:
                raise Http404
            answers = answers[compare(getattr(answers, column), codes[label])]
            words.append(wording + label_name(label))
    if asked["curves"]:
        answers, risk = with_risk(scope, cases, answers)
        if (band := asked["band"]) is not None:
            answers = answers[band_of(risk) == band]
            words.append(f"Risk: {RISK_BANDS[band]:g} to {RISK_BANDS[band + 1]:g}")
    chosen = np.zeros_like(cases)
    chosen[np.flatnonzero(cases)[answers.case]] = True
    return Selection(chosen, words)


def _named(scope: Scope, name: str) -> Bools:
    table, study, kind = scope.table, scope.member.study, scope.assessment.kind
    match name:
        case "Sent to an expert":
            return table.waiting | table.reviewed
        case "Timed":
            pace = readers.pace(table)
            return table.has_id(pace.cases if pace else [])
        case "Read twice":
            reads = readers.second_reads(study, kind)
            return table.has_id(reads.cases if reads else [])
        case "Readers differed":
            reads = readers.second_reads(study, kind)
            return table.has_id(reads.disagreed if reads else [])
        case "Checks of the model":
            return table.has_id(checked_cases(study, kind, scope.version))
    if name not in (named := groups.tallies(table) | groups.by_reason(table)):
        raise Http404
    return named[name]
