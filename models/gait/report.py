"""The evaluation's figures as Markdown, for the terminal and the model's card."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from models.gait.evaluation import CONDITIONS
from models.gait.labels import SCALES

NAMES = {"parkinson": "Parkinson's", "huntington": "Huntington's", "als": "ALS"}
TITLES = {
    "whole_walk": "Whole walk, foot switches",
    "ten_strides": "10 strides a foot, 15 ms noise",
    "two_strides": "2 strides a foot, video noise",
}
ACCURACY_COLUMNS = ["4 classes", "In top two", *(f"{name} or control" for name in NAMES.values())]

Figures = dict[str, Any]


def headline(report: Figures) -> str:
    sections = {
        "Balanced accuracy on held-out people, with 95 % intervals": _accuracy(report),
        "Calibration: how often a prediction is right, by its confidence": _calibration(report),
        "Severity: root mean square error on held-out patients, whole walk": _severity(report),
    }
    return "\n\n".join(f"**{title}**\n\n{table}" for title, table in sections.items())


def in_full(report: Figures) -> str:
    candidates = (
        f"**Every candidate: {TITLES[c]}**\n\n{_candidates(report[c])}" for c in CONDITIONS
    )
    return "\n\n".join([headline(report), *candidates])


def _accuracy(report: Figures) -> str:
    paper, majority = report["paper"], report["majority"]
    rows = [
        [
            "The paper (plain accuracy, one split)",
            f"< {paper['accuracy_below']:.2f}",
            *_decimals([paper["top2"], *paper["versus_control"].values()]),
        ]
    ]
    for condition, title in TITLES.items():
        figures = report[condition]
        pairs = zip(_five(figures), _five(figures["intervals"]), strict=True)
        rows.append(
            [title, *(f"{value:.2f} ({low:.2f}-{high:.2f})" for value, (low, high) in pairs)]
        )
    chance = [majority["balanced_accuracy"], majority["top2"], *[majority["versus_control"]] * 3]
    rows.append(
        [f"The largest class (plain accuracy {majority['accuracy']:.2f})", *_decimals(chance)]
    )
    shuffled = [score for condition in CONDITIONS for score in report[condition]["shuffled_labels"]]
    spread = f"{np.mean(shuffled):.2f} ({min(shuffled):.2f}-{max(shuffled):.2f})"
    rows.append([f"Shuffled labels (range of {len(shuffled)} runs)", spread, *[""] * 4])
    return _table(["", *ACCURACY_COLUMNS], rows)


def _candidates(figures: Figures) -> str:
    rows = [
        [name, *_decimals(_five(each)), f"{each['chosen_share']:.0%}"]
        for name, each in figures["candidates"].items()
    ]
    binary = _decimals(figures["paper_binary_networks"].values())
    rows.append(["the paper's two-class networks", "", "", *binary, ""])
    return _table(["", *ACCURACY_COLUMNS, "Folds won"], rows)


def _calibration(report: Figures) -> str:
    def cell(band: Figures) -> str:
        return f"{band['right']:.0%} ({band['people']} people)" if band["people"] else "none made"

    bands = zip(*(report[condition]["calibration"] for condition in TITLES), strict=True)
    rows = [[f"{band[0]['from']:.1f} to {band[0]['to']:.1f}", *map(cell, band)] for band in bands]
    return _table(["Confidence", *TITLES.values()], rows)


def _severity(report: Figures) -> str:
    def rows() -> Iterator[list[str]]:
        for disease, scale in SCALES.items():
            figures, paper = (
                report["whole_walk"]["severity"][disease],
                report["paper"]["severity_rmse"][disease],
            )
            low, high = figures["interval"]
            yield [
                f"{NAMES[disease]}: {scale.name}",
                "not in its text" if paper is None else f"{paper:g}",
                f"{figures['rmse']:.2f} ({low:.2f}-{high:.2f})",
                f"{figures['coverage']:.0%}",
                "; ".join(f"{name} {rmse:.2f}" for name, rmse in figures["candidates"].items()),
            ]

    return _table(
        ["", "The paper", "Ours", "Within the range shown", "Every candidate"], list(rows())
    )


def _five(figures: Figures) -> list[Any]:
    return [figures["balanced_accuracy"], figures["top2"], *figures["versus_control"].values()]


def _decimals(values: Iterable[float]) -> list[str]:
    return [f"{value:.2f}" for value in values]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join(
        f"| {' | '.join(map(str.ljust, line, widths, strict=True))} |" for line in lines
    )
