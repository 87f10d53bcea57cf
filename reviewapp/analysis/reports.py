"""A result as the `analyze` command gives it: JSON, a summary, a table and a plot."""

import csv
import html
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from models.results import Result
from reviewapp.assessments.base import Assessment, Figure
from reviewapp.review.triage import needs_review

NOTICE = "Research decision support, not a diagnosis."
LABEL_WIDTH = 26


def document(
    recording: Path, assessment: Assessment, result: Result, version: str
) -> dict[str, Any]:
    """The command contract's JSON."""
    prediction = result.prediction
    return {
        "file": str(recording),
        "kind": assessment.kind,
        "duration_s": result.duration_s,
        "quality": [asdict(finding) for finding in result.quality],
        "prediction": prediction
        and {"label": prediction.label, "confidence": prediction.confidence, **asdict(prediction)},
        "needs_review": needs_review(result),
        **{key: v for key, v in result.evidence.items() if key not in assessment.only_drawn},
        **result.explanation,
        "pipeline_version": assessment.pipeline_version,
        "model_version": version,
    }


def summary(recording: Path, assessment: Assessment, result: Result, version: str) -> str:
    rows = [
        ("Prediction", _prediction(assessment, result)),
        ("Needs an expert", "yes" if needs_review(result) else "no, but provisional"),
        *(("Detail", f"{f.name} {_worded(f)}") for f in assessment.explained(result.explanation)),
        *((figure.name, _worded(figure)) for figure in assessment.figures(result.evidence)),
        *(("Quality", finding.message) for finding in result.quality),
        ("Model", f"{version}. {NOTICE}"),
    ]
    indent = " " * (LABEL_WIDTH + 2)
    lines = (
        textwrap.fill(
            text, 100, initial_indent=f"  {name:{LABEL_WIDTH - 1}} ", subsequent_indent=indent
        )
        for name, text in rows
    )
    return "\n".join([f"{printable(recording)} ({result.duration_s:.1f} s)", *lines, "\n"])


def write_files(folder: Path, stem: str, assessment: Assessment, result: Result) -> None:
    """Write the evidence as CSV, and as a plot in an HTML file that needs no network."""
    import plotly.io

    rows = assessment.table(result.evidence)
    with (folder / f"{stem}.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, rows[0] if rows else [])
        table.writeheader()
        table.writerows(rows)

    figure = assessment.plot(result.evidence)
    findings = [finding.message for finding in result.quality]
    notes = [f"{_prediction(assessment, result)}. {NOTICE}", *findings]
    figure["layout"] |= {
        "title": {
            "text": html.escape(printable(stem), quote=False),
            "subtitle": {"text": "<br>".join(html.escape(note, quote=False) for note in notes)},
            "x": 0.04,
            "y": 0.96,
        },
        "margin": {"t": 80 + 18 * len(notes)},
    }
    config = {"showSendToCloud": False, "displaylogo": False}
    plotly.io.write_html(figure, folder / f"{stem}.html", config, validate=False)


def distinct_stems(recordings: Sequence[Path]) -> Iterator[str]:
    """Cameras reuse names, and one recording's files must not overwrite another's."""
    taken = set()
    for recording in recordings:
        choices = (recording.stem + (f"-{number}" if number > 1 else "") for number in count(1))
        stem = next(choice for choice in choices if choice.casefold() not in taken)
        taken.add(stem.casefold())
        yield stem


def printable(name: object) -> str:
    """A file's name, without the characters that a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in str(name))


def _worded(figure: Figure) -> str:
    return (figure.value or "not measured") + (f" ({figure.note})" if figure.note else "")


def _prediction(assessment: Assessment, result: Result) -> str:
    if not (prediction := result.prediction):
        return "No prediction"
    # Rounded down, so that a doubtful 0.897 does not read as the threshold.
    confidence = int(prediction.confidence * 100) / 100
    return f"{assessment.labels[prediction.label]}, confidence {confidence:.2f}"
