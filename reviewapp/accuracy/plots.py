"""The plots, as plotly's `data` and `layout`. Lines differ in dash and marker as well as colour."""

from collections.abc import Sequence
from typing import Any

from models.evaluation.intervals import Estimate
from models.evaluation.thresholds import Point
from reviewapp.accuracy.report import Curves, Group

Plot = dict[str, Any]

STYLES = {
    "overall": ("var(--accent)", "solid", "circle"),
    "model": ("var(--warn)", "dash", "square"),
    "experts": ("var(--muted)", "dot", "diamond"),
}
WHOLE = [-0.03, 1.03]
LEGEND = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
DIAGONAL = {
    "x": [0, 1],
    "y": [0, 1],
    "mode": "lines",
    "line": {"color": "var(--edge)", "dash": "dot", "width": 1},
    "hoverinfo": "skip",
}


def over_time(periods: Sequence[Group]) -> Plot | None:
    data, lowest = [], 1.0
    for figure in periods[0].figures if periods else ():
        known = {p.name: found for p in periods if (found := p.figures[figure].estimate)}
        if len(known) > 1:
            trace = _with_intervals(figure, list(known), list(known.values()))
            data.append(trace | {"name": figure.title(), "offsetgroup": figure})
            lowest = min(lowest, *(estimate.low for estimate in known.values()))
    layout = {
        "xaxis": {
            "type": "category",
            "categoryarray": [p.name for p in periods],
            "automargin": True,
        },
        "yaxis": _share("Balanced accuracy", range=[lowest - 0.02, 1.02]),
        "scattermode": "group",
        "scattergap": 0.7,
        "legend": LEGEND,
        "showlegend": True,
    }
    return {"data": data, "layout": layout} if data else None


def roc(curves: Curves) -> Plot:
    x, y = (
        rate.round(4).tolist() for rate in (curves.roc.false_positive_rate, curves.roc.sensitivity)
    )
    return _square(_line("overall", x, y) | {"mode": "lines"}, "1 - specificity", "Sensitivity")


def calibration(curves: Curves) -> Plot:
    bands = curves.bands
    trace = _with_intervals("overall", [b.risk for b in bands], [b.diseased for b in bands])
    return _square(trace, "Predicted risk", "Had a disease")


def thresholds(points: Sequence[Point], target: float, minutes: float) -> Plot | None:
    """Above the share reviewed stand the expert hours that it costs."""
    known = [point for point in points if point.accuracy is not None]
    if not known:
        return None
    bounded = [point for point in known if point.bound is not None]
    # Where thresholds review much the same cases, one label does for them all.
    labelled = {round(20 * point.share_reviewed): point for point in reversed(known)}.values()
    estimates = _line("overall", [p.share_reviewed for p in known], [p.accuracy for p in known]) | {
        "name": "Estimate, at each threshold",
        "mode": "lines+markers+text",
        "text": [f"{point.threshold:g}" if point in labelled else "" for point in known],
        "textposition": "top left",
    }
    bounds = _line("model", [p.share_reviewed for p in bounded], [p.bound for p in bounded])
    goal = DIAGONAL | {"y": [target, target], "name": "Target"}
    hours = {"x": [0], "y": [None], "xaxis": "x2", "showlegend": False}  # An axis needs a trace.
    layout = {
        "xaxis": _share("Share reviewed", range=WHOLE),
        "xaxis2": {
            "title": {"text": "Expert hours for each 100 cases", "standoff": 4},
            "range": [end * 100 * minutes / 60 for end in WHOLE],
            "overlaying": "x",
            "side": "top",
            "tickmode": "auto",
            "showgrid": False,
            "zeroline": False,
        },
        "yaxis": _share("Overall balanced accuracy", tickformat=".1~%"),
        "legend": {"orientation": "h", "y": -0.18},
        "margin": {"t": 48, "l": 64},
    }
    return {"data": [estimates, bounds | {"name": "At least"}, goal, hours], "layout": layout}


def _line(style: str, x: Sequence[object], y: Sequence[float | None]) -> Plot:
    colour, dash, symbol = STYLES[style]
    return {
        "x": x,
        "y": y,
        "mode": "lines+markers",
        "line": {"color": colour, "dash": dash},
        "marker": {"symbol": symbol, "size": 7},
        "cliponaxis": False,
        "hovertemplate": "%{x}: %{y:.1%}<extra></extra>",
    }


def _with_intervals(style: str, x: Sequence[object], estimates: Sequence[Estimate]) -> Plot:
    bars = {
        "array": [each.high - each.value for each in estimates],
        "arrayminus": [each.value - each.low for each in estimates],
        "color": STYLES[style][0],
        "thickness": 1,
        "width": 3,
    }
    return _line(style, x, [each.value for each in estimates]) | {"error_y": bars}


def _share(title: str, **settings: object) -> Plot:
    return {
        "title": {"text": title, "standoff": 6},
        "tickformat": ".0%",
        "zeroline": False,
    } | settings


def _square(trace: Plot, x: str, y: str) -> Plot:
    axes = {"xaxis": _share(x, range=WHOLE), "yaxis": _share(y, range=WHOLE)}
    return {"data": [DIAGONAL, trace], "layout": axes | {"showlegend": False, "margin": {"t": 8}}}
