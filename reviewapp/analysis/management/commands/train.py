from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from models.starters import SHIPPED, ModelFiles
from reviewapp.assessments import ASSESSMENTS
from reviewapp.commands import FileCommand, progress_bar


class Command(FileCommand):
    help = "Rebuild an assessment's starter model and its card."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=ASSESSMENTS)
        parser.add_argument("--data", type=Path, metavar="FOLDER", help="the data to learn from")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument(
            "--out",
            type=Path,
            default=SHIPPED,
            metavar="FOLDER",
            help="write here, and leave the model that is in use as it is",
        )

    def handle(self, kind: str, data: Path | None, seed: int, out: Path, **options: Any) -> None:
        out.mkdir(parents=True, exist_ok=True)
        target = ModelFiles(kind, out)
        with progress_bar("Training") as progress:
            ASSESSMENTS[kind].train(target, data, abs(seed), progress)
        self.stdout.write(f"Wrote {target.version} to {target.model}, with its card beside it.")
