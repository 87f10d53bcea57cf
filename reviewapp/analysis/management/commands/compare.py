from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from models.evaluation.comparison.dataset import read_dataset
from models.evaluation.comparison.experiment import compare
from models.evaluation.comparison.preparation import PLAIN, PREPARATIONS
from models.evaluation.comparison.report import describe
from reviewapp.commands import FileCommand, progress_bar


class Command(FileCommand):
    help = "Compare classifiers on a table of features, with people held out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("table", type=Path, metavar="TABLE", help="CSV, a workbook or ARFF")
        for option, holds in (("--label", "the diagnosis"), ("--group", "the person")):
            text = f"the name or the number of the column that holds {holds}"
            parser.add_argument(option, required=True, metavar="COLUMN", help=text)
        parser.add_argument(
            "--ignore", action="append", default=[], metavar="COLUMN", help="leave a column out"
        )
        parser.add_argument(
            "--positive", default="", metavar="LABEL", help="of two labels, the one to detect"
        )
        parser.add_argument("--preparation", choices=PREPARATIONS, default=PLAIN)
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, table: Path, label: str, group: str, seed: int, **options: Any) -> None:
        data = read_dataset(table, label, group, options["ignore"], options["positive"])
        with progress_bar("Comparing") as progress:
            comparison = compare(data, options["preparation"], abs(seed), progress)
        if options["json"]:
            self.write_json(comparison)
        else:
            self.stdout.write(describe(comparison))
