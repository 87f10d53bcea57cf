from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from reviewapp.commands import FileCommand, progress_bar
from reviewapp.operations.backups import restore


class Command(FileCommand):
    help = "Fill a new installation from a backup or a data folder, and verify it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")

    def handle(self, folder: Path, **options: Any) -> None:
        with progress_bar("Restoring") as progress:
            report = restore(folder, progress)
        if report.problem:
            raise CommandError(f"Restored, but it does not verify. {report.problem}")
        self.stdout.write(f"Restored and verified: {report}.")
