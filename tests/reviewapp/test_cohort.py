from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from reviewapp.analysis import jobs, presence
from reviewapp.analysis.models import Job
from reviewapp.review.blinding import open_to
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.members import set_roles
from tests.reviewapp.conftest import browser_of, run_jobs, upload, url
from tests.reviewapp.stations import in_process
from tests.reviewapp.tapping import Tapping


def codes(member, **query):
    page = browser_of(member.user).get(url("recordings", member.study), query).context["page"]
    return [recording.participant.code for recording in page]


def act(member, action, *recordings, query="", **more):
    form = {"action": action, "chosen": [each.id for each in recordings]} | more
    address = url("act_on_recordings", member.study) + query
    return browser_of(member.user).post(address, form, follow=True).text


def test_recordings_are_searched_filtered_and_sorted(study, cast, make_case):
    make_case(code="Beta", shaky=True)
    make_case(code="alpha", confidence=0.99, file_name="100%.json")
    upload(study, code="Gamma")
    member = cast.coordinator
    assert codes(member, page="99", state="nonsense", q="\0") == ["Gamma", "alpha", "Beta"]
    assert codes(member, q=" BET") == codes(member, state="waiting") == ["Beta"]
    assert codes(member, q="%") == codes(member, state="accepted") == ["alpha"]
    assert codes(member, state="working") == ["Gamma"]
    assert codes(member, state="refilm") == ["Beta"]
    assert codes(member, kind="tics") == []
    assert codes(member, sort="participant") == ["alpha", "Beta", "Gamma"]
    assert codes(member, sort="confidence") == ["Beta", "alpha", "Gamma"]
    assert codes(cast.founder, sort="confidence", state="refilm") == codes(member)  # Blinded.
    page = browser_of(member.user).get(url("recordings", study)).text
    assert "The table shook." in page
    assert "To record it again: Tap for ten seconds." in page


def test_the_page_says_when_no_worker_runs_and_else_how_long_is_left(study, cast, make_case):
    make_case()
    Job.objects.update(started_at=timezone.now() - timedelta(minutes=2))
    for _ in range(3):
        upload(study)
    coordinator = browser_of(cast.coordinator.user)
    assert "No worker is running" in coordinator.get(url("recordings", study)).text
    for lane in jobs.LANES:
        presence.report(uuid4(), lane)
    assert (
        "3 recordings to analyse, which should take about 6 min"
        in coordinator.get(url("recordings", study)).text
    )


def test_jobs_are_cancelled_and_retried_in_bulk(study, cast):
    one, two, _ = (upload(study, code=code) for code in ("A1", "A2", "B"))
    running = jobs.claim("analysis")
    assert "Cancelled: 2 recordings" in act(cast.coordinator, "cancel", one, two)
    assert codes(cast.coordinator, state="cancelled") == ["A2", "A1"]
    jobs.interrupt(running)  # Its worker has no say any more.
    assert "Retrying: 1 recording" in act(cast.coordinator, "retry", query="?q=a2", scope="all")
    with in_process():
        run_jobs()
    assert {case.participant.code for case in study.cases.all()} == {"A2", "B"}


def test_analysing_again_adds_a_routing_and_erases_no_verdict(study, cast, make_case):
    reviewed, waiting = make_case(), make_case()
    record_verdict(reviewed, cast.expert, "steady")
    assert "2 recordings" in act(cast.coordinator, "reanalyse", scope="all")
    with in_process():
        run_jobs()
    for case in (reviewed, waiting):
        case.refresh_from_db()
        assert case.recording.measurements.count() == 2
    assert (reviewed.decision, reviewed.routings.count(), waiting.routings.count()) == (
        "steady",
        1,
        2,
    )


def test_an_assigned_case_waits_for_its_expert_alone_while_they_are_one(study, cast, make_case):
    case = make_case()
    assert "Assigned to Expert" in act(
        cast.coordinator, "assign", case.recording, expert=cast.expert.id
    )
    assert (list(open_to(cast.expert)), list(open_to(cast.founder))) == ([case], [])
    set_roles(study, cast.expert.user, [], cast.founder.user)
    assert list(open_to(cast.founder)) == [case]


def test_a_participants_page_plots_the_visits_that_the_reader_may_see(
    study, cast, make_case, monkeypatch
):
    monkeypatch.setattr(Tapping, "score_titles", {"taps": "Tap count"})
    monkeypatch.setattr(Tapping, "scores", lambda _, evidence: evidence)
    for confidence in (0.99, 0.99, 0.6):
        address = url("participant", study, make_case(code="P", confidence=confidence).participant)
    for member, visits in ((cast.coordinator, 3), (cast.founder, 2)):
        ((_, figure),) = browser_of(member.user).get(address).context["trends"]
        assert figure["data"][0]["y"] == [4711] * visits


def test_a_case_is_found_by_what_an_expert_calls_it(study, cast, make_case):
    case, _ = make_case(), make_case()

    def found(member):
        page = browser_of(member.user).get(url("recordings", study), {"q": str(case)})
        return list(page.context["page"])

    assert found(cast.coordinator) == [case.recording]
    assert found(cast.founder) == []  # It would tell an expert whose the waiting case is.
