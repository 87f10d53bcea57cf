from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from models.evaluation import predictions
from models.evaluation.thresholds import DEFAULT_EXPERT_ACCURACY, DEFAULT_TARGET
from pipeline.errors import InputError
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Evaluation
from reviewapp.commands import FileCommand, progress_bar
from reviewapp.review.triage import DEFAULT_THRESHOLD

SHARES = {
    "threshold": (DEFAULT_THRESHOLD, "the confidence below which an expert decides"),
    "expert_accuracy": (DEFAULT_EXPERT_ACCURACY, "how often the experts are taken to be right"),
    "target": (DEFAULT_TARGET, "the overall balanced accuracy to recommend a threshold for"),
}


class Command(FileCommand):
    help = "Measure the accuracy of a starter model, or of any model together with experts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        kinds = parser.add_subparsers(dest="kind", required=True)
        for kind in ASSESSMENTS:
            starter = kinds.add_parser(kind, help="the starter, on people it was not fitted on")
            starter.add_argument("--data", type=Path, metavar="FOLDER", help="the data to test on")
            starter.add_argument("--seed", type=int, default=0)
        hybrid = kinds.add_parser(
            "hybrid", help="a table's predictions, with doubts sent to experts"
        )
        hybrid.add_argument(
            "table", type=Path, help="with participant, reference, predicted and confidence"
        )
        for name, (default, meaning) in SHARES.items():
            hybrid.add_argument(
                _option(name), type=float, default=default, help=f"{meaning} (default {default})"
            )
        for each in kinds.choices.values():
            each.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, kind: str, **options: Any) -> None:
        if kind == "hybrid":
            evaluation = _hybrid(options["table"], {name: options[name] for name in SHARES})
        else:
            with progress_bar("Evaluating") as progress:
                seed = abs(options["seed"])
                evaluation = ASSESSMENTS[kind].evaluate(options["data"], seed, progress)
        if options["json"]:
            self.write_json(evaluation.figures)
        else:
            self.stdout.write(evaluation.text)


def _hybrid(table: Path, shares: dict[str, float]) -> Evaluation:
    for name, value in shares.items():
        if not 0 <= value <= 1:
            raise InputError("not_share", f"{_option(name)} must be from 0 to 1, not {value:g}.")
    cases, labels = predictions.read_predictions(table)
    figures = predictions.summarise(cases, labels, **shares)
    return Evaluation(figures, predictions.as_text(figures))


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
