from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from reviewapp.commands import FileCommand, progress_bar
from reviewapp.operations.backups import back_up


class Command(FileCommand):
    help = "Copy the database, the files, the models and the secret, while the server runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new one")

    def handle(self, folder: Path, **options: Any) -> None:
        with progress_bar("Backing up") as progress:
            damaged = back_up(folder.absolute(), progress)
        self.stdout.write(f"The backup is in {folder}. It holds patients' data, unencrypted.")
        if damaged:
            raise CommandError(
                f"{len(damaged)} stored files are missing or changed: {damaged[0]} is."
            )
