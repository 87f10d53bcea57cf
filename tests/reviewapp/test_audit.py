from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DatabaseError, connection, transaction

from reviewapp.analysis import jobs
from reviewapp.analysis.models import Job
from reviewapp.audit.log import check_chain
from reviewapp.audit.models import Entry
from reviewapp.review.models import Routing, Verdict
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.members import invite
from reviewapp.studies.models import Study
from reviewapp.studies.participants import enrol
from reviewapp.studies.setup import create_study
from tests.reviewapp.conftest import browser_of, url

WRITERS, WRITES = 8, 25


def test_a_cases_whole_story_is_logged_without_anything_personal(study, cast, make_case):
    start = Entry.objects.count()
    case = make_case(code="SECRET-CODE", file_name="secret.json", reference="fading")
    record_verdict(case, cast.expert, "slow", note="A secret remark")
    invite(study, "secret@example.org", ["expert"], cast.founder.user)
    assert [entry.action for entry in Entry.objects.order_by("number")[start:]] == [
        "participant.added",
        "recording.uploaded",
        "recording.playback_made",
        "recording.analysed",
        "case.routed",
        "case.seen",
        "case.verdict_given",
        "invitation.created",
    ]
    everything = str(list(Entry.objects.values())).lower()
    for personal in ("secret", "fading", "pilot", "founder", case.recording.sha256):
        assert personal not in everything
    assert "chain is intact" in browser_of(cast.auditor.user).get(url("chain", study)).text


def test_equal_values_in_different_rows_have_different_digests(study):
    one, two = (enrol(study, code, "slow", None) for code in "AB")
    assert one.digests("reference") != two.digests("reference")


@pytest.mark.parametrize("model", [Entry, Routing, Verdict])
@pytest.mark.parametrize("statement", ["UPDATE {table} SET {key} = {key}", "DELETE FROM {table}"])
def test_the_database_refuses_to_rewrite_history(model, statement, cast, make_case):
    record_verdict(make_case(), cast.expert, "slow")
    sql = statement.format(table=model._meta.db_table, key=model._meta.pk.column)
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute(sql)


@pytest.mark.parametrize(("damage", "first_bad"), [("edit", 3), ("rehash", 4), ("delete", 3)])
def test_a_damaged_chain_is_reported_where_it_breaks(damage, first_bad, study, cast):
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DROP TRIGGER audit_entry_no_update")
            cursor.execute("DROP TRIGGER audit_entry_no_delete")
        else:
            cursor.execute("DROP TRIGGER append_only ON audit_entry")
    entry = Entry.objects.get(number=3)
    entry.details = "not even JSON"
    if damage == "rehash":
        entry.hash = entry.compute_hash()
    entry.delete() if damage == "delete" else entry.save()
    auditor = browser_of(cast.auditor.user)
    assert f"broken at entry {first_bad}" in auditor.get(url("chain", study)).text
    assert auditor.get(url("log", study)).status_code == 200


def race():
    """Many connections log writes, enrol the same code and claim the same jobs, all at once."""
    study = create_study(Study(name="Race"), None)
    Job.objects.bulk_create(Job(study=study, task="analysis") for _ in range(WRITERS * WRITES))

    def write(writer):
        claimed = []
        for number in range(WRITES):
            enrol(study, f"{writer}-{number}", "", None)
            enrol(study, f"shared-{number}", "", None)
            claimed.append(jobs.claim("analysis").id)
        connection.close()
        return claimed

    with ThreadPoolExecutor(WRITERS) as pool:
        claims = {job for claimed in pool.map(write, range(WRITERS)) for job in claimed}
    chain = check_chain()
    print(connection.vendor, len(claims), chain.length, chain.broken)
    with pytest.raises(DatabaseError, match="append-only"):
        Entry.objects.update(action="")


@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_the_chain_stays_single_under_concurrent_writers(vendor, site, request):
    if vendor == "postgresql":
        site.environment["DATABASE_URL"] = request.getfixturevalue("postgres_url")
    site.manage("migrate")
    entries = 1 + (WRITERS + 1) * WRITES
    assert site.call(race).split() == [vendor, str(WRITERS * WRITES), str(entries), "False"]
