from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from reviewapp.analysis import jobs
from reviewapp.analysis.models import Job
from reviewapp.audit.models import Entry
from reviewapp.audit.search import understand
from reviewapp.audit.verification import verify
from reviewapp.review.blinding import record_sightings
from reviewapp.review.models import Routing, Verdict
from reviewapp.review.verdicts import record_verdict
from reviewapp.signoff.signing import sign
from reviewapp.studies.members import invite
from reviewapp.studies.models import Study
from reviewapp.studies.participants import enrol, save_participant
from reviewapp.studies.setup import create_study
from tests.reviewapp.conftest import browser_of, run_jobs, url
from tests.reviewapp.stations import in_process
from tests.reviewapp.tapping import Tapping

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


def test_the_page_gives_earlier_and_later_values_and_the_reason(study, cast, make_case):
    participant = make_case(code="A1", reference="steady").participant
    participant.reference = "fading"
    save_participant(participant, cast.coordinator.user, "The letter came")
    page = browser_of(cast.auditor.user).get(url("log", study)).text
    assert "steady → fading" in page
    assert "The letter came" in page
    assert "fading" not in browser_of(cast.founder.user).get(url("log", study)).text  # An expert.


@pytest.mark.parametrize(
    ("words", "actions"),
    [
        ("verdicts by Expert today", ["case.verdict_given"]),
        ("who uploaded 007?", ["recording.uploaded"]),
        ("verdicts yesterday", []),
        ("verdicts by Coordinator", []),
        ("verdicts since 2020-01-01", ["case.verdict_given"]),
        ("entry 2", ["study.created"]),
        ("routed case {case}", ["case.routed"]),
        ("verdicts by Nobody", []),
    ],
)
def test_the_log_is_searched_in_plain_words(words, actions, study, cast, make_case):
    case, _ = make_case(code="007"), make_case()
    record_verdict(case, cast.expert, "slow")
    query = {"q": words.format(case=case.short_id)}
    page = browser_of(cast.auditor.user).get(url("log", study), query)
    assert [line.entry.action for line in page.context["lines"]] == actions
    assert ("Not understood: nobody" in page.text) == ("Nobody" in words)


def test_a_search_finds_entries_that_cover_several_cases(study, cast, make_case):
    cases = [make_case(code=code) for code in ("A1", "B2", "C3")]
    verdicts = [record_verdict(case, cast.expert, "slow") for case in cases[:2]]
    sign(cast.expert, [verdict.id for verdict in verdicts], "approval")
    record_sightings(cast.coordinator, cases[:2], "assisted")

    def found(words):
        page = browser_of(cast.auditor.user).get(url("log", study), {"q": words})
        return [(line.entry.action, line.actor) for line in page.context["lines"]]

    assert found("who signed A1") == [("case.signed", cast.expert.user)]
    assert ("case.seen", cast.coordinator.user) in found(f"shown {cases[1].short_id}")
    assert found("signatures C3") == found("shown C3") == []


def test_words_for_actions_and_spans_of_days(cast):
    def meant(words):
        return understand(cast.auditor, words, timezone.now().date())

    assert meant("failed sign-ins").actions == ["account.sign_in_failed"]
    assert meant("exports").actions == ["study.exported", "log.exported"]
    span = meant("from 2026-03-01 to 2026-03-05")
    assert (span.first_day, span.last_day) == (date(2026, 3, 1), date(2026, 3, 5))


def test_older_pages_skip_and_repeat_nothing(study, cast):
    for number in range(60):
        enrol(study, f"P{number}", "", None)
    auditor = browser_of(cast.auditor.user)
    first = auditor.get(url("log", study)).context
    second = auditor.get(url("log", study), {"before": first["older"]}).context
    numbers = [line.entry.number for page in (first, second) for line in page["lines"]]
    assert numbers == list(range(Entry.objects.count(), 0, -1))


def test_a_cases_trail_answers_who_decided_on_what(study, cast, make_case):
    case = make_case()
    first = record_verdict(case, cast.expert, "slow")
    amended = record_verdict(case, cast.expert, "steady", "Looked again", amends=first.id)
    sign(cast.expert, [amended.id], "approval")
    page = browser_of(cast.auditor.user).get(url("trail", study, case)).text
    prediction = case.prediction
    for fact in (
        *(case.recording.sha256, prediction.model_sha256, prediction.measurement.sha256),
        *("tapping-1", "Slow 0.600", "Low confidence", "Shown: recording, measurements"),
        *("Reason: Looked again", "I approve these decisions", "slow → steady"),
    ):
        assert fact in page


def test_reproducing_compares_and_changes_nothing(study, cast, make_case, monkeypatch):
    case, auditor = make_case(), browser_of(cast.auditor.user)

    def reproduce():
        auditor.post(url("reproduce", study, case))
        with in_process():
            run_jobs()
        return auditor.get(url("trail", study, case)).text

    assert "Reproduced exactly" in reproduce()
    changed = '{"label": "slow", "confidence": 0.7}'
    monkeypatch.setattr(Tapping, "measure", lambda _, __, target, ___: target.write_text(changed))
    assert "Not reproduced" in (page := reproduce())
    assert "0.1000" in page
    with case.recording.file.open("ab") as file:
        file.write(b" ")
    assert "does not match its hash" in reproduce()
    assert case.recording.measurements.count() == 1


@pytest.mark.parametrize("model", [Entry, Routing, Verdict])
@pytest.mark.parametrize("statement", ["UPDATE {table} SET {key} = {key}", "DELETE FROM {table}"])
def test_the_database_refuses_to_rewrite_history(model, statement, cast, make_case):
    record_verdict(make_case(), cast.expert, "slow")
    sql = statement.format(table=model._meta.db_table, key=model._meta.pk.column)
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute(sql)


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
    report = verify()
    print(connection.vendor, len(claims), report.entries, report.problem)
    with pytest.raises(DatabaseError, match="append-only"):
        Entry.objects.update(action="")


@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_the_chain_stays_single_under_concurrent_writers(vendor, site, request):
    site.environment["DATABASE_URL"] = (
        "" if vendor == "sqlite" else request.getfixturevalue("postgres").url
    )
    site.manage("migrate")
    entries = 1 + (WRITERS + 1) * WRITES
    assert site.call(race).split() == [vendor, str(WRITERS * WRITES), str(entries), "None"]
