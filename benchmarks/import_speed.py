"""The import page's preview of 5,000 synthetic rows, half of which the study already has."""

import csv
import json
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xlsxwriter
from django.conf import settings

from benchmarks.servers import in_new_site
from benchmarks.targets import Target

if TYPE_CHECKING:
    from reviewapp.studies.models import Member

ROWS = 5000
HEADER = "Subject,Video,Task,Visit,Date,Condition,Age,Gender,Height (m),Dx,Pair".split(",")  # noqa: SIM905
# Every file is as large as another, so each of them is compared by content.
SIZES = {f"site/{row // 2:04}/IMG_{row % 2}.MOV": 10**8 + row // 2 for row in range(ROWS)}


def run() -> Iterator[Target]:
    for name, seconds in in_new_site(__name__, "time_previews").items():
        yield Target(f"preview of {ROWS:,} rows of {name}, seconds", seconds, at_most=3)


def time_previews() -> None:
    """Run inside the site."""
    home, member = settings.HOME, _study_with_half()
    sheets = {"CSV": _csv(home / "cohort.csv"), "xlsx with formatted zeros": _xlsx(home / "c.xlsx")}
    print(json.dumps({name: _preview_s(member, sheet) for name, sheet in sheets.items()}))


def _preview_s(member: Member, sheet: Path) -> float:
    """Both of the page's requests: the second brings the fingerprints that the first asks for."""
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test import Client
    from django.urls import reverse

    client = Client(SERVER_NAME="localhost")
    client.force_login(member.user)

    def post(route: str, listing: object, **more: bytes) -> Any:
        parts = more | {"listing": json.dumps(listing).encode()}
        files = {name: SimpleUploadedFile(name, content) for name, content in parts.items()}
        return client.post(reverse(route, args=[member.study_id]), files).json()

    post("alike_files", {"sizes": {}})  # Loads the views.
    started = time.perf_counter()
    prints = {path: path for path in post("alike_files", {"sizes": SIZES})["paths"]}
    listing = {"sizes": SIZES, "fingerprints": prints}
    answer = post("preview_import", listing, sheet=sheet.read_bytes())
    elapsed_s = time.perf_counter() - started
    assert len(answer["items"]) == 2 * sum(bool(item["stored"]) for item in answer["items"]) == ROWS
    return elapsed_s


def _study_with_half() -> Member:
    from django.core.management import call_command

    from reviewapp.accounts.models import User
    from reviewapp.analysis.models import Recording
    from reviewapp.studies.models import Participant, Study
    from reviewapp.studies.setup import create_study

    call_command("migrate", verbosity=0)
    study = create_study(Study(name="Synthetic"), User.objects.create(email="a@example.org"))
    codes = (f"{number:04}" for number in range(ROWS // 2))
    people = Participant.objects.bulk_create(Participant(study=study, code=c, key=c) for c in codes)
    Recording.objects.bulk_create(
        Recording(
            study=study,
            participant=who,
            kind="tics",
            sha256=path,
            fingerprint=path,
            size_bytes=size,
        )
        for who, (path, size) in zip(people, list(SIZES.items())[::2], strict=True)
    )
    return study.members.get()


def _rows() -> Iterator[tuple[int, list[object]]]:
    for row, path in enumerate(SIZES):
        person, visit = divmod(row, 2)
        day = f"{date(2020, 1, 1) + timedelta(row // 3):%d/%m/%Y}"
        about = [20 + person % 50, "FM"[person % 2], 1.5 + person % 40 / 100]
        diagnosis = ["TS", "Healthy control"][person % 2]
        yield person, [path.lower(), "Tics", visit + 1, day, "off", *about, diagnosis, person // 2]


def _csv(path: Path) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *([f"{code:04}", *rest] for code, rest in _rows())])
    return path


def _xlsx(path: Path) -> Path:
    with xlsxwriter.Workbook(path) as workbook:
        sheet, padded = workbook.add_worksheet(), workbook.add_format({"num_format": "0000"})
        sheet.write_row(0, 0, HEADER)
        for row, (code, rest) in enumerate(_rows(), start=1):
            sheet.write(row, 0, code, padded)
            sheet.write_row(row, 1, rest)
    return path
