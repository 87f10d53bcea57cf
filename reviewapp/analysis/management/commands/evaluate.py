from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reviewapp.assessments import ASSESSMENTS
from reviewapp.commands import FileCommand, progress_bar


class Command(FileCommand):
    help = "Measure a starter model's accuracy on people whom it was not fitted on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=ASSESSMENTS)
        parser.add_argument("--data", type=Path, metavar="FOLDER", help="the data to test on")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, kind: str, data: Path | None, seed: int, **options: Any) -> None:
        with progress_bar("Evaluating") as progress:
            evaluation = ASSESSMENTS[kind].evaluate(data, abs(seed), progress)
        if options["json"]:
            self.write_json(evaluation.figures)
        else:
            self.stdout.write(evaluation.text)
