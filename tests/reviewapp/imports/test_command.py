import errno
import io
import json
import shutil

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from reviewapp.accounts.credentials import first_account_token
from reviewapp.analysis.digests import sha256_of
from reviewapp.analysis.models import Job
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.imports.management.commands import import_cohort
from reviewapp.studies.models import Study
from reviewapp.studies.withdrawal import bar_digest
from tests.reviewapp.conftest import browser_of, make_user, url

FILES = ["a/take.json", "b/take.json", "c.json"]
SHEET = "participant,file,age,dx\n007,a/take.json,34,slow\n007,b/take.json,35,\nB,c.json,,\n"


@pytest.fixture
def folder(tmp_path):
    for number, name in enumerate(FILES):
        path = tmp_path / "cohort" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"label": "slow", "confidence": 0.6, "take": number}))
    return tmp_path / "cohort"


@pytest.fixture
def run(app, folder, monkeypatch):
    """Gives the command's JSON, with its last words under `error`."""
    monkeypatch.setattr(import_cohort, "prepare", lambda: None)

    def run(sheet=SHEET, *options, study="Pilot"):
        (folder / "sheet.csv").write_text(sheet)
        arguments = ["--sheet", folder / "sheet.csv", "--study", study, "--kind=tapping", "--json"]
        output, error = io.StringIO(), None
        try:
            call_command("import_cohort", folder, *arguments, *options, stdout=output)
        except CommandError as refusal:
            error = str(refusal)
        return json.loads(output.getvalue() or "{}") | {"error": error}

    return run


def listed(document, key="status"):
    return [recording[key] for recording in document["recordings"]]


def problems(document):
    return [(problem["code"], problem["row"]) for problem in document["problems"]]


def test_an_import_copies_the_files_and_repeating_it_changes_nothing(run, study, folder):
    first = run()
    assert (listed(first), first["problems"], first["error"]) == (["imported"] * 3, [], None)
    assert listed(first, "sha256") == [sha256_of(folder / name) for name in FILES]
    assert sorted(study.recordings.values_list("file_name", flat=True)) == FILES
    people = study.participants.order_by("code").values_list("code", "age", "reference")
    assert list(people) == [("007", 34, "slow"), ("B", None, "")]
    assert {job.priority for job in study.jobs.all()} == {Job.Priority.BULK}

    head = log.head()
    again = run(study="PILOT")
    assert (listed(again), again["problems"], log.head()) == (["known"] * 3, [], head)


def test_blanks_are_filled_in_and_nothing_is_overwritten(run, study):
    run()
    more = "participant,file,age,dx,date\nb,c.json,50,slow,2024-03-04\n"
    assert listed(run(more, "--dry-run")) == ["to_update"]
    assert study.participants.get(code="B").age is None
    assert listed(run(more)) == ["updated"]
    recording = study.recordings.get(file_name="c.json")
    assert (str(recording.recorded_on), recording.participant.age) == ("2024-03-04", 50)

    head = log.head()
    assert problems(run(more.replace("-04", "-05")))[0] == ("conflict", 2)
    assert problems(run(more.replace("slow", "HC")))[0] == ("conflict", 2)
    assert problems(run(more.replace("b,", "C,")))[0] == ("duplicate", 2)
    assert log.head() == head


def test_an_import_carries_on_past_a_bad_file_and_stays_in_its_folder(run, study, folder):
    (folder / "a/take.json").write_text("no recording")
    (folder / "b/take.json").rename(folder.parent / "outside.json")
    (folder / "b/take.json").symlink_to(folder.parent / "outside.json")
    result = run(f"{SHEET}C,../outside.json\nD,{folder.parent / 'outside.json'}\n")
    assert (listed(result, "file"), result["held_back"]) == (["c.json"], 4)
    assert {row for _, row in problems(result)} == {2, 3, 5, 6, None}
    assert result["error"].startswith("Not everything was imported. Row ")
    assert [participant.code for participant in study.participants.all()] == ["B"]


def test_a_full_disk_stops_the_import(run, study, monkeypatch):
    def fail(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", fail)
    result = run()
    assert (problems(result), result["held_back"]) == ([("disk_full", 2)], 3)
    assert not study.participants.exists()


def test_an_erased_participant_is_kept_out(run, study):
    with log.writing():
        bar = study.bars.create(digest=bar_digest(study, "b"))
        log.append(Action.ERASED, None, None, study.id, wrote=[bar])
    result = run(SHEET, "--dry-run")
    assert (listed(result, "participant"), problems(result)) == (["007"] * 2, [("withdrawn", 4)])


def test_options_answer_what_the_sheet_leaves_open(run):
    sheet = "Who,file,sex,date\nA,c.json,1,03/04/2024\n"
    assert "Use --column HEADER=participant" in run(sheet)["error"]
    assert "no column 'Whom'" in run(sheet, "--column=Whom=participant")["error"]
    assert "'x' is none of female" in run(sheet, "--value=sex:1=x")["error"]
    asked = run(sheet, "--column=who=participant")
    assert problems(asked)[:2] == [("ambiguous_date", 2), ("unknown_value", 2)]
    assert not Study.objects.exists()

    told = run(sheet, "--column=who=participant", "--value=sex:1=male", "--date-order=dmy")
    assert (listed(told, "sex"), listed(told, "date")) == (["male"], ["2024-04-03"])


def test_a_new_study_goes_to_the_first_account_or_the_only_one_or_the_one_named(run):
    run(study="Early")
    browser, password = Client(), "a long pass phrase"
    account = {"name": "First", "email": "first@example.org"}
    browser.post(
        reverse("first_account", args=[first_account_token()]),
        account | {"password": password, "password_again": password},
    )
    run(study="Later")
    assert Study.objects.count() == 2
    for study in Study.objects.all():
        assert browser.get(url("recordings", study)).status_code == 200

    other = make_user("other")
    assert "--coordinator EMAIL" in run(study="Third")["error"]
    run(SHEET, "--coordinator=Other@example.org", study="Third")
    page = url("recordings", Study.objects.get(name="Third"))
    assert (browser_of(other).get(page).status_code, browser.get(page).status_code) == (200, 404)


def test_a_dry_run_needs_no_database_and_makes_none(site, tmp_path):
    (tmp_path / "videos").mkdir()
    (tmp_path / "videos" / "A.MOV").write_text("a video")
    (tmp_path / "sheet.csv").write_text("ID;Video;Age;Group\n007;a;34,5;TS\n008;b;;\n")
    options = "--sheet", "sheet.csv", "--study", "New", "--dry-run", "--json"

    document = json.loads(site.manage("import_cohort", "videos", *options))

    (recording,) = document["recordings"]
    expected = {"participant": "007", "file": "A.MOV", "diagnosis": "tourette", "age": 34}
    assert recording.items() >= expected.items()
    assert problems(document) == [("missing_file", 3)]
    assert [path.name for path in site.home.rglob("*") if path.is_file()] == ["secret-key"]
