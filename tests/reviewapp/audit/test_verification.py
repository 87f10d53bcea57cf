import io
import json
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from pipeline.errors import InputError
from reviewapp.audit import log, witness
from reviewapp.audit.chain import FaultError
from reviewapp.audit.checkpoints import Checkpoint
from reviewapp.audit.exported import check_export
from reviewapp.audit.models import Entry
from reviewapp.audit.verification import verify
from reviewapp.review.models import Case, Note, Verdict
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.models import Member, Study
from reviewapp.studies.participants import enrol
from reviewapp.studies.setup import create_study
from tests.reviewapp.conftest import browser_of, make_user, run_jobs, url

pytestmark = pytest.mark.tampers


@pytest.fixture
def case(study, cast, make_case, settings, tmp_path):
    """A reviewed case, in a database whose owner has taken the triggers off."""
    settings.HOME = tmp_path
    case = make_case()
    record_verdict(case, cast.expert, "slow", "A note")
    browser_of(cast.expert.user).get(url("playback", study, case.recording))
    with connection.cursor() as cursor:
        for table in ("audit_entry", "review_verdict"):
            if connection.vendor == "sqlite":
                cursor.execute(f"DROP TRIGGER {table}_no_update")
                cursor.execute(f"DROP TRIGGER {table}_no_delete")
            else:
                cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")
                cursor.execute(f"DROP TRIGGER append_only ON {table}")
    assert verify().problem is None
    return case


def rehash(entries):
    previous = None
    for entry in entries:
        entry.previous_hash = previous or entry.previous_hash
        previous = entry.hash = log.link_of(entry).due_hash
        entry.save()


def edit(number):
    Entry.objects.filter(number=number).update(details="not even JSON")


def swap(number):
    one, other = Entry.objects.filter(number__in=[number, number + 1]).order_by("number")
    one.number, other.number = other.number, one.number
    for entry in (one, other):
        entry.save()


def insert(number):
    for entry in Entry.objects.filter(number__gte=number).order_by("-number"):
        entry.number += 1
        entry.save()


def edit_and_rehash(number):
    edit(number)
    rehash([Entry.objects.get(number=number)])


@pytest.mark.parametrize(
    ("damage", "late"),
    [
        (edit, 0),
        (lambda number: Entry.objects.filter(number=number).delete(), 0),
        (insert, 1),
        (swap, 0),
        (edit_and_rehash, 1),
    ],
)
def test_a_damaged_chain_is_reported_where_it_breaks(damage, late, case, study, cast):
    number = Entry.objects.get(action="recording.analysed").number
    damage(number)
    assert verify().bad_item == f"entry {number + late}"
    assert browser_of(cast.auditor.user).get(url("log", study)).status_code == 200


@pytest.mark.parametrize("keeper", ["auditor", "server"])
@pytest.mark.parametrize("damage", ["rebuilt", "cut short"])
def test_a_checkpoint_exposes_a_chain_that_is_whole_in_itself(damage, keeper, case):
    kept = [witness.checkpoint_now()] if keeper == "auditor" else []
    if keeper == "server":
        witness.keep_checkpoint()
    if damage == "rebuilt":
        edit(3)
        rehash(Entry.objects.filter(number__gte=3).order_by("number"))
    else:
        Entry.objects.order_by("number").last().delete()
    if keeper == "auditor":
        assert verify().problem is None
    else:
        witness.keep_checkpoint()  # It must not paper over the damage.
    assert damage in verify(kept).problem


@pytest.mark.parametrize(
    ("damage", "item", "problem"),
    [
        (lambda: Verdict.objects.update(label="steady"), "verdict", "changed"),
        (lambda: Case.objects.update(answer="steady"), "case", "changed"),
        (lambda: Case.objects.update(signed=True), "case", "changed"),
        (lambda: Note.objects.update(text="Another"), "note", "changed"),
        (lambda: Study.objects.update(threshold=0.5), "study", "changed"),
        (lambda: Member.objects.update(roles=["coordinator"]), "member", "changed"),
        (lambda: Case.objects.get().sightings.all().delete(), "sighting", "removed"),
        (lambda: Note.objects.create(text="Planted"), "note", "no log entry"),
    ],
)
def test_a_write_behind_the_logs_back_is_named(damage, item, problem, case):
    damage()
    report = verify()
    assert report.bad_item.split()[0] == item
    assert problem in report.problem


def test_a_swapped_or_missing_file_fails_the_command(case):
    path = Path(case.recording.file.path)
    path.write_bytes(path.read_bytes()[::-1])
    output = io.StringIO()
    with pytest.raises(CommandError, match="does not match its hash"):
        call_command("verify", "--json", stdout=output)
    report = json.loads(output.getvalue())
    assert (report["ok"], report["bad_item"]) == (
        False,
        f"the file of recording {case.recording_id.hex}",
    )
    path.unlink()
    assert "is missing" in verify().problem


def test_the_checkpoint_in_a_backup_of_an_empty_log_raises_no_alarm(app):
    empty = witness.checkpoint_now()
    make_user("first")
    assert (empty.number, verify([empty]).problem) == (0, None)


def test_writes_during_a_verification_are_no_fault(case, study, cast, make_case):
    second, calls = make_case(), iter(range(10**6))

    def meanwhile(share):
        if next(calls) == 1:
            record_verdict(second, cast.expert, "slow")
            enrol(study, "Late", "", None)

    assert verify(progress=meanwhile).problem is None
    assert second.verdicts.exists()


def test_the_button_verifies_against_a_kept_checkpoint(case, study, cast):
    auditor = browser_of(cast.auditor.user)
    kept = auditor.get(url("checkpoint", study)).getvalue()

    def verified(checkpoint):
        page = auditor.post(
            url("verification", study), {"checkpoint": io.BytesIO(checkpoint)}, follow=True
        )
        run_jobs()
        return page.text + auditor.get(url("verification", study)).text

    assert "goes through your checkpoint" in verified(kept)
    assert "changed since it was signed" in verified(kept.replace(b'"number": ', b'"number": 1'))
    Verdict.objects.update(label="steady")
    assert "has been changed since entry" in verified(kept)


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_verifies_elsewhere_and_shows_no_other_study(form, case, study, cast, tmp_path):
    create_study(Study(name="Other", threshold=0.777), make_user("outsider"))
    auditor = browser_of(cast.auditor.user)
    (tmp_path / "kept").write_bytes(auditor.get(url("checkpoint", study)).getvalue())
    text = auditor.get(url("export_log", study), {"format": form}).getvalue().decode()
    assert "0.777" not in text

    def check(text):
        (tmp_path / "log").write_text(text, newline="")
        output = io.StringIO()
        call_command("verify_export", tmp_path / "log", tmp_path / "kept", "--json", stdout=output)
        return json.loads(output.getvalue())

    assert check(text)["withheld"] == 3
    with pytest.raises(CommandError, match="has been changed"):
        check(text.replace("slow", "fast"))
    with pytest.raises(CommandError, match="cut short"):
        check("".join(text.splitlines(keepends=True)[:-2]))


@settings(max_examples=200, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["{", "number,study,content_digest,previous_hash,hash\n", '{"number":1,']),
    st.text(),
)
@example('{"number":', "Infinity}")
def test_no_text_passes_for_a_log_or_a_checkpoint_or_crashes_their_readers(start, rest):
    with pytest.raises((InputError, FaultError)):
        check_export(io.StringIO(start + rest), [])
    with pytest.raises(InputError):
        Checkpoint.read((start + rest).encode())
