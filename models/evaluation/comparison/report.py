"""A comparison in words and tables."""

from collections.abc import Iterable, Sequence
from typing import Any

SPLITS = {"people_held_out": "People held out", "rows_held_out": "Rows held out (leaks)"}
METRICS = {  # The heading, and the format.
    "accuracy": ("Accuracy", ".1%"),
    "balanced_accuracy": ("Balanced", ".1%"),
    "sensitivity": ("Sensitivity", ".1%"),
    "specificity": ("Specificity", ".1%"),
    "precision": ("Precision", ".1%"),
    "npv": ("NPV", ".1%"),
    "f_score": ("F", ".2f"),
    "mcc": ("MCC", ".2f"),
    "kappa": ("Kappa", ".2f"),
    "mae": ("MAE", ".2f"),
    "rmse": ("RMSE", ".2f"),
    "rae": ("RAE", ".0%"),
    "rrse": ("RRSE", ".0%"),
    "roc_area": ("ROC area", ".2f"),
    "pr_area": ("PR area", ".2f"),
}
HEADLINES = ("accuracy", "balanced_accuracy", "roc_area")
CAUTION = "The best of many scores flatters its classifier: confirm a choice on other people."


def describe(comparison: dict[str, Any]) -> str:
    """For a terminal."""
    headings = [METRICS[key][0] for key in HEADLINES]
    side_by_side = markdown_table(
        ["Classifier", *headings, "Row-wise accuracy", *headings[1:]],
        ([entry["name"], *headlines(entry)] for entry in entries(comparison)),
    )
    others = [key for key in METRICS if key not in HEADLINES]
    held_out = {entry["name"]: entry["people_held_out"] for entry in entries(comparison)}
    in_full = markdown_table(
        ["Classifier", *(METRICS[key][0] for key in others), "Confusion (rows are true)"],
        ([name, *_cells(its, others), str(its["confusion"])] for name, its in held_out.items()),
    )
    return "\n\n".join(
        [
            "\n".join(_introduction(comparison)),
            "People held out, beside the row-wise split that puts a person on both sides:",
            side_by_side,
            "The other figures, with people held out:",
            in_full,
            CAUTION,
        ]
    )


def _introduction(comparison: dict[str, Any]) -> list[str]:
    positive = comparison["positive"]
    return [
        f"{comparison['rows']} rows of {comparison['people']} people, "
        f"{len(comparison['features'])} features, {comparison['folds']} folds. "
        f"Labels: {', '.join(map(repr, comparison['labels']))}"
        + (f" (positive: {positive!r})." if positive else "."),
        *(f"Left out {out['column']!r}: {out['reason']}." for out in comparison["left_out"]),
        *comparison["notes"],
    ]


def entries(comparison: dict[str, Any]) -> list[dict[str, Any]]:
    knn = [entry | {"name": f"kNN, {entry['name']}"} for entry in comparison["knn_preparations"]]
    return [*comparison["classifiers"], *knn]


def headlines(entry: dict[str, Any]) -> list[str]:
    return [text for split in SPLITS for text in _cells(entry[split], HEADLINES)]


def _cells(figures: dict[str, Any], keys: Iterable[str]) -> list[str]:
    return [shown(figures[key], METRICS[key][1]) for key in keys]


def shown(value: float | None, form: str = ".2f") -> str:
    return "n/a" if value is None else format(value, form)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Aligned, so that it reads as well in a terminal. All but the first column go to the right."""
    body = list(rows)
    first, *widths = (max(map(len, column)) for column in zip(header, *body, strict=True))
    rule = ["-" * first, *(":".rjust(width, "-") for width in widths)]
    return "\n".join(
        f"| {' | '.join([name.ljust(first), *map(str.rjust, values, widths, strict=True)])} |"
        for name, *values in (header, rule, *body)
    )
