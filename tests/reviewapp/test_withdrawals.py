import json

import pytest
from django.core.management import call_command

from pipeline.annotations.marks import Mark
from pipeline.errors import InputError
from reviewapp.analysis import jobs
from reviewapp.analysis.models import Job
from reviewapp.annotations.revisions import revise
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit.verification import verify
from reviewapp.review.blinding import open_to
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.models import Participant, Study
from reviewapp.studies.participants import enrol, save_participant
from reviewapp.studies.setup import change_settings, create_study
from reviewapp.uploads import transfer
from reviewapp.withdrawals.withdrawing import withdraw
from tests.reviewapp.conftest import browser_of, make_user, run_jobs, upload, url
from tests.reviewapp.routes import addresses
from tests.reviewapp.stations import add_file, in_process
from tests.reviewapp.tapping import Tapping


def test_keeping_stops_the_work_and_keeps_the_decisions(study, cast, make_case):
    decided, waiting = make_case(code="P", confidence=0.99), make_case(code="P")
    other, queued = make_case(), upload(study, code="P")
    address = url("withdraw", study, decided.participant)
    coordinator = browser_of(cast.coordinator.user)
    assert "not their code" in coordinator.post(address, {"code": "Q"}).text
    assert "has changed" in coordinator.post(address, {"code": "p", "erase": ""}).text
    assert "Receipt of a withdrawal" in coordinator.post(address, {"code": "p"}, follow=True).text

    change_settings(study, cast.founder.user, spot_check_rate=1)
    assert list(open_to(cast.expert)) == [other]
    assert study.cases.get(id=decided.id).decision == "slow"
    assert queued.analysis_job.state == Job.State.CANCELLED
    assert "Retry" not in coordinator.get(queued.get_absolute_url()).text
    assert "Pull into review" not in coordinator.get(decided.get_absolute_url()).text
    for refused in (
        lambda: upload(study, code="p"),
        lambda: record_verdict(waiting, cast.expert, "slow"),
    ):
        with pytest.raises(InputError, match="withdrawn"):
            refused()


def test_erasing_names_the_exports_bars_a_return_and_breaks_no_page(study, cast, make_case):
    founder = browser_of(cast.founder.user)
    founder.get(url("exports", study) + "scores.csv")  # Before they came.
    case = make_case(code="Zebra", confidence=0.6)
    content = case.recording.file.read()
    record_verdict(case, cast.founder, "slow", "A zebra's note")
    founder.get(url("exports", study) + "decisions.csv")
    change_settings(study, cast.founder.user, on_withdrawal="erase")
    form = {"code": "zebra", "erase": ""}
    receipt = founder.post(url("withdraw", study, case.participant), form, follow=True)
    assert [entry.facts["file"] for entry in receipt.context["exports"]] == ["decisions.csv"]

    for code, file in (("ZEBRA", b"{new"), ("Another", content)):
        with pytest.raises(InputError, match="withdr"):
            add_file(study, file, "taps.json", "tapping", code)
    known = {"study_id": study.id, "case_id": case.id, "recording_id": case.recording_id}
    for name, address in addresses(
        **known, participant_id=case.participant_id, name="verdicts.csv"
    ):
        if str(study.id) in address:
            assert b"zebra" not in founder.get(address, follow=True).getvalue().lower(), name


def test_an_erasure_bars_earlier_codes_unless_they_are_now_someone_elses(study, cast):
    participant = enrol(study, "First", "", None)
    for participant.code in ("Second", "Third"):
        save_participant(participant, None)
    enrol(study, "Second", "", None)
    withdraw(participant, cast.founder.user, erase=True)
    upload(study, code="Second")
    with pytest.raises(InputError, match="withdrawn"):
        upload(study, code="first")


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ({"P": "C1", "C1": "p", "C2": "P", "X": ""}, ["renamed", "renamed", ""]),
        ({"P": "", "C": "P"}, ["renamed"]),
        ({"P": "A", "C": "A"}, ["A"]),
        ({"2": "1", "1": "1", "3": "2", "4": "2"}, ["1", "2", "2"]),
    ],
)
def test_an_erasure_renames_only_a_pair_that_is_named_after_them(written, left, study, cast):
    people = [Participant(study=study, code=code, matched_pair=p) for code, p in written.items()]
    for each in people:
        save_participant(each, None)
    withdraw(people[0], cast.founder.user, erase=True)
    pairs = [study.participants.get(id=each.id).matched_pair for each in people[1:]]
    assert pairs == [each.replace("renamed", f"Pair {people[0].short_id}") for each in left]


def test_an_erasure_that_failed_is_shown_with_the_cohort_until_it_is_retried(study, cast):
    withdraw(enrol(study, "P", "", None), cast.founder.user, erase=True)
    jobs.fail(job := jobs.claim("study"), InputError("busy", "Too busy."))
    coordinator = browser_of(cast.coordinator.user)
    page = coordinator.get(url("recordings", study)).text
    assert "erasure is not complete" in page
    assert url("retry", study, job) in page
    assert "not complete" not in coordinator.post(url("retry", study, job), follow=True).text
    assert jobs.claim("study") == job


def live_and_be_erased():
    """Run inside the site. Two people are enrolled alike, and one of them is erased."""
    call_command("migrate", verbosity=0)
    ASSESSMENTS["tapping"] = Tapping()
    study = create_study(Study(name="Pilot"), make_user("founder"))
    member = study.members.get()
    for number in range(200):  # So that the indexes have several pages, and have been split.
        enrol(study, f"person-{number}", "", None)
    for name in ("person-1-zebra", "person-1-okapi"):
        script = json.dumps({"label": "slow", "confidence": 0.6, "content": f"{name}'s face"})
        recording = add_file(study, script.encode(), f"{name}.json", "tapping", name, visit=name)
        with in_process():
            run_jobs()
        recording.participant.matched_pair = f"{name}'s pair"
        save_participant(recording.participant, member.user, f"{name}'s reason")
        revise(recording.case, member, [Mark(0, 1, "light")])
        record_verdict(recording.case, member, "slow", f"{name}'s note " * 300)
        half = transfer.begin(member, 99, {"filename": name, "kind": "tapping", "code": name})
        transfer.append(half, 0, [name.encode()])
    zebra, partner = (study.participants.get(code__endswith=end) for end in ("zebra", "-199"))
    zebra.matched_pair, partner.matched_pair = partner.code, zebra.code.upper()
    for each in (zebra, partner):
        save_participant(each, member.user)
    receipt = withdraw(zebra, member.user, erase=True).receipt
    run_jobs()
    print(receipt["erased"]["notes"], Job.objects.get(task="erasure").state, verify().problem)


@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_nothing_of_an_erased_person_is_left_on_the_disk(vendor, site, request):
    site.environment["DATABASE_URL"], folders = "", [site.home]
    if vendor == "postgresql":
        server = request.getfixturevalue("postgres")
        site.environment["DATABASE_URL"] = server.url
        folders.append(server.data / "base")
    assert site.call(live_and_be_erased).split()[-3:] == ["1", "done", "None"]
    if vendor == "postgresql":
        server.stop("fast")
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert [path for path in files if b"zebra" in path.read_bytes().lower()] == []
    assert sum(b"okapi" in path.read_bytes() for path in files) >= 4
