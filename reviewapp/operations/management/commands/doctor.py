from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.core.management import CommandError

from reviewapp.commands import FileCommand
from reviewapp.operations.checks import examine


class Command(FileCommand):
    help = "Check the database, broker, storage, workers, networks and disk."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, **options: Any) -> None:
        outcomes = examine()
        ailing = [each.name for each in outcomes if not each.ok]
        if options["json"]:
            self.write_json({"ok": not ailing, "checks": [asdict(each) for each in outcomes]})
        for each in [] if options["json"] else outcomes:
            self.stdout.write(f"{'ok' if each.ok else 'FAILED':7}{each.name:10}{each.found}")
            if each.remedy:
                self.stdout.write(f"{'':17}{each.remedy}")
        if ailing:
            raise CommandError(f"To mend: {', '.join(ailing)}.")
