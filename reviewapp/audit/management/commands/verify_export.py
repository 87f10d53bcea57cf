from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.template.defaultfilters import pluralize

from reviewapp.audit.chain import FaultError
from reviewapp.audit.checkpoints import Checkpoint
from reviewapp.audit.exported import check_export
from reviewapp.commands import FileCommand


class Command(FileCommand):
    help = "Check an exported log, away from the server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("log", type=Path, metavar="FILE", help="JSON Lines or CSV")
        parser.add_argument(
            "checkpoints", nargs="*", type=Path, metavar="CHECKPOINT", help="from before the export"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, log: Path, checkpoints: list[Path], **options: Any) -> None:
        try:
            with log.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                held = check_export(file, [Checkpoint.load(path) for path in checkpoints])
        except FaultError as fault:
            if options["json"]:
                self.write_json({"ok": False, "bad_item": fault.item, "problem": str(fault)})
            raise CommandError(fault) from fault
        if options["json"]:
            self.write_json({"ok": True} | held)
        else:
            self.stdout.write(
                "The chain holds through {entries:,} entries, of which {withheld:,} are withheld, "
                "and through {checkpoints} checkpoint{s}. Its last hash is {last_hash}.".format(
                    **held, s=pluralize(held["checkpoints"])
                )
            )
