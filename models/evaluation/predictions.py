"""The paper's hybrid accuracy, for anybody's table of predictions."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from models.evaluation import hybrid
from models.evaluation.hybrid import NO_LABEL, OTHER, UNASSESSABLE, Outcomes
from models.evaluation.thresholds import CANDIDATES, RISK, decides, explore
from pipeline.errors import InputError
from pipeline.tables.categories import category
from pipeline.tables.table import Table, read_table
from pipeline.types import Floats

COLUMNS = ("participant", "reference", "predicted")


def read_predictions(path: Path) -> tuple[Outcomes, list[str]]:
    """The cases and their labels. With no prediction, a case goes to an expert."""
    table = read_table(path, COLUMNS)
    people, reference, predicted = (
        list(map(category, table.columns[table.name(name)])) for name in COLUMNS
    )
    confidence = _confidences(table)
    for line, person, label, value in zip(table.lines, people, predicted, confidence, strict=True):
        if not person:
            raise InputError("no_participant", f"Line {line} names no participant.")
        if label and math.isnan(value):
            raise InputError("no_confidence", f"Line {line} has a prediction but no confidence.")
    _check_own_label(predicted, confidence)

    true, given = (set(column) - {"", UNASSESSABLE} for column in (reference, predicted))
    if len(true - {OTHER} | true & given) < 2:
        raise InputError("one_label", "A balanced accuracy needs two different references.")
    if given - true and true - given - {OTHER}:
        raise InputError(
            "unmatched_labels",
            f"The prediction {min(given - true)!r} is never a reference, and the reference "
            f"{min(true - given - {OTHER})!r} is never predicted. Spell both columns alike.",
        )
    labels = sorted(true - {OTHER} | given)
    codes = hybrid.label_codes(labels) | {UNASSESSABLE: NO_LABEL}
    codes |= {label: code for code, label in enumerate(labels)}  # The model may have an "other".
    cases = Outcomes.of(
        np.unique(people, return_inverse=True)[1],
        reference=[codes[label] for label in reference],
        predicted=[codes[label] for label in predicted],
        confidence=confidence,
    )
    return cases, labels


def summarise(
    cases: Outcomes, labels: list[str], threshold: float, expert_accuracy: float, target: float
) -> dict[str, Any]:
    """The figures as JSON values. One with nothing to go on is None."""
    explorer = explore(cases, True, expert_accuracy)
    point, recommended = explorer.at(threshold), explorer.recommend(target)
    answers = hybrid.against_references(cases)["model"]
    confident = decides(cases, threshold)
    sides = {"confident": confident[answers.case], "doubtful": ~confident[answers.case]}
    model = hybrid.balanced_accuracy(answers).estimate
    return {
        "cases": len(cases),
        "participants": len(np.unique(cases.participant)),
        "without_reference": int(np.sum(cases.reference == NO_LABEL)),
        "without_prediction": int(np.sum(cases.predicted == NO_LABEL)),
        "references": {label: int(np.sum(cases.reference == n)) for n, label in enumerate(labels)},
        "never_predicted": [label for n, label in enumerate(labels) if n not in cases.predicted],
        "threshold": threshold,
        "expert_accuracy": expert_accuracy,
        "target": target,
        "reviewed": int(np.sum(~confident)),
        "share_reviewed": point.share_reviewed,
        **{f"{name}_cases": int(side.sum()) for name, side in sides.items()},
        **{
            f"{name}_accuracy": float(answers.right[side].mean()) if side.any() else None
            for name, side in sides.items()
        },
        "model_balanced_accuracy": model and model.value,
        "model_interval": model and [model.low, model.high],
        "overall_balanced_accuracy": point.accuracy,
        "thresholds": [vars(explorer.at(candidate)) for candidate in CANDIDATES],
        "recommended": recommended and vars(recommended),
    }


def as_text(figures: dict[str, Any]) -> str:
    def percent(share: float | None) -> str:
        return "none" if share is None else f"{100 * share:.1f} %"

    shown = figures | {
        name: percent(value)
        for name, value in figures.items()
        if name.endswith(("accuracy", "share_reviewed", "target"))
    }
    shown["listed"] = ", ".join(
        f"{count} {label!r}"
        + " (never predicted: misspelt?)" * (label in figures["never_predicted"])
        for label, count in figures["references"].items()
    )
    interval = " to ".join(map(percent, figures["model_interval"] or ()))
    lines = [
        "{cases} cases of {participants} participants: {without_reference} without a reference, "
        "{without_prediction} without a prediction",
        "References: {listed}",
        "",
        "At a threshold of {threshold:g}, if experts are right {expert_accuracy} of the time:",
        "  Reviewed                      {share_reviewed:>7}  ({reviewed} cases)",
        "  Confident predictions right   {confident_accuracy:>7}  (n = {confident_cases})",
        "  Doubtful predictions right    {doubtful_accuracy:>7}  (n = {doubtful_cases})",
        "  Model's balanced accuracy     {model_balanced_accuracy:>7}"
        + (interval and f"  (95 % interval {interval})"),
        "  Overall balanced accuracy     {overall_balanced_accuracy:>7}",
        "",
        "Threshold  Reviewed  Overall  At least",
    ]
    for point in figures["thresholds"]:
        threshold, *shares = point.values()
        lines.append("{:9.2f}  {:>8}  {:>7}  {:>8}".format(threshold, *map(percent, shares)))
    sure = f"with {100 * (1 - RISK):g} % confidence"
    if best := figures["recommended"]:
        advice = (
            f"Recommended: {best['threshold']:g}. It reviews {percent(best['share_reviewed'])} of "
            f"the cases, and reaches {{target}} {sure}."
        )
    else:
        advice = f"No threshold can be shown to reach {{target}} {sure}."
    return "\n".join([*lines, "", advice]).format(**shown)


def _check_own_label(predicted: list[str], confidence: Floats) -> None:
    """Many programs write the probability of one label, whichever they predict."""
    sides = {(label, p >= 0.5) for label, p in zip(predicted, confidence, strict=True) if label}
    if len(dict(sides)) == len({above for _, above in sides}) == len(sides) == 2:
        label = next(label for label, above in sides if not above)
        raise InputError(
            "not_confidence",
            f"Every prediction of {label!r} has a confidence under 0.5. "
            "The column must hold the probability of the label that was predicted.",
        )


def _confidences(table: Table) -> Floats:
    """From 0 to 1, whether they are written so or in percent."""
    named = [name for name in table.columns if re.fullmatch(r"(?i)confidence\W*(in )?%?\W*", name)]
    name = min(named, key=len) if named else table.name("confidence")
    numbers = table.numbers(name)
    if numbers is None:
        raise InputError("not_number", f"The column {name!r} must hold numbers from 0 to 1.")
    values = np.array(numbers)
    if np.sum(values > 1) > np.sum(values <= 1):
        wrong, scale, wanted = (values <= 1) | (values > 100), 100, "in percent like the others"
    else:
        wrong, scale, wanted = (values < 0) | (values > 1), 1, "from 0 to 1"
    if wrong.any():
        row = int(wrong.argmax())
        found = f"Line {table.lines[row]} has the confidence {table.columns[name][row]!r}"
        raise InputError("not_confidence", f"{found}, which is not {wanted}.")
    shares: Floats = np.round(values / scale, 12)
    return shares
