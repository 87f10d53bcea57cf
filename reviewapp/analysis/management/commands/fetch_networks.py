from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.tracking.weights import ensure_networks, networks_folder
from reviewapp.commands import FileCommand


class Command(FileCommand):
    help = "Install MediaPipe's networks, if they are missing. This is the only download."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--from",
            dest="source",
            type=Path,
            metavar="WHEEL_OR_FOLDER",
            help="take them from a mediapipe 0.10.21 wheel or a folder, and download nothing",
        )

    def handle(self, source: Path | None, **options: Any) -> None:
        ensure_networks(source)
        self.stdout.write(f"MediaPipe's networks are in {networks_folder()}")
