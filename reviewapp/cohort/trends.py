"""A participant's measures from visit to visit, as plotly figures."""

from collections.abc import Iterator, Sequence
from html import escape
from math import ceil
from typing import Any

from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Assessment
from reviewapp.review.models import Case

COLUMNS, MOST_MEASURES = 3, 9


def trends(cases: Sequence[Case]) -> Iterator[tuple[Assessment, dict[str, Any]]]:
    """A small plot for each measure, for the assessments that have two visits or more."""
    for kind, assessment in ASSESSMENTS.items():
        if (
            len(own := [case for case in cases if case.kind == kind]) > 1
            and assessment.score_titles
        ):
            yield assessment, _figure(assessment, own)


def _figure(assessment: Assessment, cases: Sequence[Case]) -> dict[str, Any]:
    scores = [assessment.scores(case.evidence) for case in cases]
    # plotly reads some HTML in its labels.
    visits = [
        escape(case.recording.visit or str(case.recording.day), quote=False) for case in cases
    ]
    titles = dict(list(assessment.score_titles.items())[:MOST_MEASURES])
    rows = ceil(len(titles) / COLUMNS)
    grid = {"rows": rows, "columns": COLUMNS, "pattern": "independent", "xgap": 0.25, "ygap": 0.5}
    layout: dict[str, Any] = {"grid": grid, "showlegend": False, "height": 170 * rows + 30}
    layout["annotations"], data = [], []
    for number, (name, title) in enumerate(titles.items(), start=1):
        axes = str(number) if number > 1 else ""
        line = {"mode": "lines+markers", "xaxis": f"x{axes}", "yaxis": f"y{axes}"}
        line |= {"hovertemplate": "%{text}: %{y:.3~g}<extra></extra>"}
        data.append(line | {"y": [each.get(name) for each in scores], "text": visits})
        ticks = {"tickvals": list(range(len(visits))), "ticktext": visits}
        layout[f"xaxis{axes}"] = ticks | {"range": [-0.3, len(visits) - 0.7], "zeroline": False}
        layout[f"yaxis{axes}"] = {"rangemode": "tozero", "zeroline": False}
        above = {"xref": f"x{axes} domain", "yref": f"y{axes} domain", "x": 0, "y": 1}
        layout["annotations"].append(
            above | {"text": title, "showarrow": False, "yanchor": "bottom"}
        )
    return {"data": data, "layout": layout | {"colorway": ["var(--accent)"]}}
