from argparse import ArgumentParser
from collections import Counter, defaultdict
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import OperationalError
from tqdm import tqdm

from pipeline.errors import InputError, naming_a_full_disk
from pipeline.tables.dates import ORDERS
from reviewapp.analysis.reports import printable
from reviewapp.analysis.supervisor import prepare
from reviewapp.assessments import ASSESSMENTS
from reviewapp.commands import FileCommand
from reviewapp.imports.columns import FIELDS
from reviewapp.imports.destination import find_study, found_study
from reviewapp.imports.disk import Disk
from reviewapp.imports.importing import fill_blanks, holdings_of
from reviewapp.imports.plan import Item, Plan
from reviewapp.imports.problems import Problem
from reviewapp.imports.sheet import Answers, Sheet
from reviewapp.studies.models import Study

ADVICE = {
    "ambiguous_date": " Use --date-order.",
    "no_assessment": " Use --kind.",
    "unknown_value": " Use --value.",
}
STATUSES = {
    "new": "to import",
    "imported": "imported",
    "to_update": "to fill in",
    "updated": "filled in",
    "known": "already in the study",
}


class Command(FileCommand):
    help = "Copy the recordings that a sheet lists from a folder into a study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("folder", type=Path, metavar="FOLDER")
        add("--sheet", type=Path, required=True, metavar="FILE", help="xlsx, xls, ods or CSV")
        add("--study", required=True, metavar="NAME", help="created if it is new")
        add("--dry-run", action="store_true", help="say what would be done, and write nothing")
        add("--json", action="store_true", help="print one JSON object")
        add(
            "--kind",
            choices=ASSESSMENTS,
            help="for rows that name no assessment; default: tics for video, voice for sound",
        )
        add("--date-order", choices=ORDERS, help="for dates such as 03/04/2026")
        add(
            "--column",
            action="append",
            default=[],
            metavar="HEADER=FIELD",
            help=f"take a column as one of {', '.join(FIELDS)}; HEADER= leaves it out",
        )
        add(
            "--value",
            action="append",
            default=[],
            metavar="FIELD:SPELLING=VALUE",
            help="such as sex:1=female or diagnosis:case=tourette; no VALUE means not known",
        )
        add("--coordinator", default="", metavar="EMAIL", help="the account that gets a new study")

    def handle(self, folder: Path, sheet: Path, dry_run: bool, **options: Any) -> None:
        cohort, disk = _read(sheet, _answers(options)), Disk(folder, without=sheet)
        if not dry_run:
            prepare()
        try:
            study = find_study(options["study"])
        except OperationalError as error:
            cause = str(error).splitlines()[0]
            raise CommandError(f"The database cannot be opened: {cause}") from error
        plan = Plan(cohort, disk.sizes, partial(holdings_of, study), disk.fingerprint)
        self.problems = [*plan.problems, *disk.problems]
        if dry_run or not plan.items:
            recordings = [_describe(item, "new", "to_update") for item in plan.items]
        else:
            study = study or found_study(options["study"], options["coordinator"])
            recordings = self._import(study, plan.items, disk)

        held_back = plan.held_back + len(plan.items) - len(recordings)
        document = {
            "study": study.name if study else options["study"],
            "study_id": study and str(study.id),
            "dry_run": dry_run,
            "recordings": recordings,
            "held_back": held_back,
            "code_page": cohort.code_page or None,
            "unused_columns": [column.header for column in cohort.columns if not column.field],
        }
        problems = [replace(p, message=p.message + ADVICE.get(p.code, "")) for p in self.problems]
        if options["json"]:
            self.write_json(document | {"problems": list(map(asdict, problems))})
        else:
            for line in (*problems, *_summary(document)):
                self.stdout.write(printable(line))
        if not dry_run and (causes := [problem for problem in problems if problem.holds_back]):
            more = f" There are {len(causes)} problems in all." if causes[1:] else ""
            raise CommandError(f"Not everything was imported. {printable(causes[0])}{more}")

    def _import(self, study: Study, items: list[Item], disk: Disk) -> list[dict[str, Any]]:
        recordings = []
        for item in tqdm(items, unit="file", disable=None, leave=False):
            try:
                with naming_a_full_disk():
                    added = None if item.stored else disk.copy_in(study, item)
                fill_blanks(study, [item], None)
            except InputError as error:
                problem = Problem(error.code, error.message, item.row, file=item.path)
                if error.code == "disk_full":
                    self.problems.insert(0, problem)
                    break
                self.problems.append(problem)
            except OSError as error:
                message = f"The file cannot be copied: {error.strerror}."
                self.problems.append(Problem("unreadable", message, item.row, file=item.path))
            else:
                checksum = {"sha256": added.sha256} if added else {}
                recordings.append(_describe(item, "imported", "updated") | checksum)
        return recordings


def _answers(options: dict[str, Any]) -> Answers:
    if any("=" not in pair for pair in options["column"] + options["value"]):
        raise CommandError("Write --column HEADER=FIELD, and --value FIELD:SPELLING=VALUE.")
    values: dict[str, dict[str, str]] = defaultdict(dict)
    for pair in options["value"]:
        spelling, value = pair.rsplit("=", 1)
        name, _, spelling = spelling.partition(":")
        values[name][spelling] = value
    columns = dict(pair.rsplit("=", 1) for pair in options["column"])
    return Answers(columns, values, options["date_order"] or "", options["kind"] or "")


def _read(path: Path, answers: Answers) -> Sheet:
    sheet = Sheet(path, answers)
    has = "It has " + ", ".join(repr(column.header) for column in sheet.columns[:40])
    if strays := sheet.unknown_headers(answers.columns):
        raise CommandError(f"The sheet has no column {strays[0]!r}. {has}.")
    if sheet.missing:
        name = sheet.missing[0]
        raise CommandError(f"The sheet has no {name} column. {has}. Use --column HEADER={name}.")
    return sheet


def _describe(item: Item, if_new: str, if_filled: str) -> dict[str, Any]:
    values = {name: item.values.get(name) for name in FIELDS}
    values["height_cm"] = values.pop("height")
    return values | {
        "file": item.path,
        "date": values["date"] and values["date"].isoformat(),
        "row": item.row,
        "status": if_filled if item.fills_blanks else "known" if item.stored else if_new,
        "sha256": item.stored and item.stored.sha256,
    }


def _summary(document: dict[str, Any]) -> list[str]:
    counts = Counter(STATUSES[recording["status"]] for recording in document["recordings"])
    counts["held back"] = document["held_back"]
    tally = ", ".join(f"{count} {status}" for status, count in counts.items())
    lines = [f"{document['study']}: {tally}."]
    if unused := document["unused_columns"]:
        lines.insert(0, f"Columns not used: {', '.join(unused)}.")
    if code_page := document["code_page"]:
        lines.insert(0, f"The sheet was taken to be in {code_page}. CSV UTF-8 needs no guessing.")
    if document["dry_run"]:
        lines.append("This was a dry run, so nothing was written.")
    elif counts["imported"]:
        lines.append("The recordings are analysed while `serve` or a worker runs.")
    return lines
