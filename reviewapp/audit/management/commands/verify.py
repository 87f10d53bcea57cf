from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from reviewapp.audit import witness
from reviewapp.audit.checkpoints import Checkpoint
from reviewapp.audit.verification import verify
from reviewapp.commands import FileCommand, progress_bar
from reviewapp.operations.databases import check_migrated


class Command(FileCommand):
    help = "Check the log, that the database still matches it, and the stored files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--checkpoint",
            action="append",
            default=[],
            type=Path,
            metavar="FILE",
            help="one that an auditor kept; can be repeated",
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, checkpoint: list[Path], **options: Any) -> None:
        check_migrated()
        checkpoints = [Checkpoint.load(path) for path in checkpoint]
        for each in checkpoints:
            witness.check_own(each)
        with progress_bar("Verifying") as progress:
            report = verify(checkpoints, progress)
        if options["json"]:
            self.write_json({"ok": report.problem is None} | asdict(report))
        if report.problem:
            raise CommandError(report.problem)
        if not options["json"]:
            self.stdout.write(f"Everything matches: {report}. The last hash is {report.last_hash}.")
