"""Gait's evidence, worded and plotted for people."""

from collections.abc import Iterator
from typing import Any

from reviewapp.assessments.base import Figure

# Each measure's name, decimals and unit.
MEASURES = {
    "cadence_per_min": ("Cadence", 0, "/min"),
    "stride_s": ("Stride time", 2, " s"),
    "swing_percent": ("Swing", 1, "%"),
    "double_support_percent": ("Double support", 1, "%"),
    "stride_cv_percent": ("Stride variability", 1, "%"),
    "swing_cv_percent": ("Swing variability", 1, "%"),
    "swing_asymmetry_percent": ("Swing asymmetry", 1, "%"),
    "step_s": ("Step time", 2, " s"),
    "step_length_m": ("Step length", 2, " m"),
    "speed_m_per_s": ("Speed", 2, " m/s"),
}
IN_HEIGHTS = {"step_length_m": "step_length_heights", "speed_m_per_s": "speed_heights_per_s"}
# Each side differs in more than its colour, and the colours suit a light page and a dark one.
SIDES = {"left": ("#1594a3", "solid", "circle"), "right": ("#d07a12", "dash", "diamond")}
JOINTS = {"hip": "2", "knee": "3"}  # The number of each one's axes.


def in_metres(evidence: dict[str, Any], height_m: float | None) -> dict[str, Any]:
    measures = evidence["measures"]
    scaled = {
        name: height_m and measures[source] and round(height_m * measures[source], 3)
        for name, source in IN_HEIGHTS.items()
    }
    return evidence | {"measures": measures | scaled}


def figures(evidence: dict[str, Any]) -> Iterator[Figure]:
    measures = evidence["measures"]
    yield Figure("Steady strides", str(evidence["steady_strides"]), "of both feet")
    for key, (name, digits, unit) in MEASURES.items():
        if (value := measures.get(key)) is None:
            needs_height = key in IN_HEIGHTS and measures[IN_HEIGHTS[key]]
            yield Figure(name, None, "needs the height" if needs_height else "")
            continue
        note = ""
        if key in evidence["control_ranges"]:
            low, high = (round(end, digits) for end in evidence["control_ranges"][key])
            shown = round(value, digits)
            side = "below " if shown < low else "above " if shown > high else ""
            note = f"{side}controls: {low:.{digits}f} to {high:.{digits}f}"
        yield Figure(name, f"{value:.{digits}f}{unit}", note)


def severity_figure(disease: str, severity: dict[str, Any]) -> Figure:
    span = f"{severity['low']:g} to {severity['high']:g}"
    name = f"{disease}: {severity['scale']}"
    if severity["basis"] == "model":
        return Figure(name, f"{severity['value']:g}", f"80% interval {span}")
    return Figure(name, span, "the training group's range, not an estimate for this person")


def plot(evidence: dict[str, Any]) -> dict[str, Any]:
    """Stride times, and beside them the hip's and the knee's cycle where there is a side view."""
    curves = list(_curves(evidence["angles"]))
    axes = {"1": ("Seconds", "Stride time, s")}
    if curves:
        axes |= {
            n: ("% of the stride", f"{joint.title()} flexion, °") for joint, n in JOINTS.items()
        }
    layout: dict[str, Any] = {
        "grid": {"rows": 1, "columns": len(axes), "pattern": "independent", "xgap": 0.3},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
    }
    for number, titles in axes.items():
        for axis, title in zip("xy", titles, strict=True):
            name = f"{axis}axis{number.removeprefix('1')}"
            layout[name] = {"title": {"text": title, "standoff": 4}, "zeroline": False}
    low, high = evidence["control_ranges"]["stride_s"]
    band = {"type": "rect", "xref": "x domain", "x0": 0, "x1": 1, "y0": low, "y1": high}
    band |= {"fillcolor": "#8b95a1", "opacity": 0.18, "line": {"width": 0}, "layer": "below"}
    layout["shapes"] = [band | {"name": "Controls' mean stride", "showlegend": True}]
    return {"data": [*_stride_times(evidence["strides"]), *curves], "layout": layout}


def _stride_times(strides: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for side, (colour, _, symbol) in SIDES.items():
        own = [stride for stride in strides if stride["side"] == side and not stride["backwards"]]
        yield {
            "name": side.title(),
            "legendgroup": side,
            "mode": "markers",
            "x": [stride["start_s"] for stride in own],
            "y": [stride["stride_s"] for stride in own],
            "marker": {"color": colour, "symbol": symbol, "size": 7 if len(own) < 50 else 4},
            "hovertemplate": "%{y:.2f} s at %{x:.1f} s",
        }


def _curves(angles: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for side, (colour, dash, _) in SIDES.items():
        for joint, curve in (angles[side] or {}).items():
            mean, count = curve["mean"], len(curve["mean"])
            x = [100 * point / (count - 1) for point in range(count)]
            low, high = (
                [m + k * sd for m, sd in zip(mean, curve["sd"], strict=True)] for k in (-1, 1)
            )
            trace = {
                "name": side.title(),
                "legendgroup": side,
                "showlegend": False,
                "mode": "lines",
            }
            trace |= {"xaxis": f"x{JOINTS[joint]}", "yaxis": f"y{JOINTS[joint]}"}
            yield trace | {
                "x": x + x[::-1],
                "y": low + high[::-1],
                "fill": "toself",
                "fillcolor": colour,
                "opacity": 0.18,
                "line": {"width": 0},
                "hoverinfo": "skip",
            }
            line = {"color": colour, "dash": dash, "width": 2}
            yield trace | {"x": x, "y": mean, "line": line, "hovertemplate": "%{y:.0f}° at %{x}%"}
