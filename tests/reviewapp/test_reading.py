"""Leases, second opinions, amendments, and cases pulled into review."""

from datetime import timedelta

import pytest
from django.utils import timezone

from models.evaluation.hybrid import UNASSESSABLE
from pipeline.errors import InputError
from reviewapp.review import leases
from reviewapp.review.blinding import open_to
from reviewapp.review.consensus import agreed
from reviewapp.review.forms import VerdictForm
from reviewapp.review.models import Lease, Verdict
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.forms import SettingsForm
from reviewapp.studies.members import set_roles
from reviewapp.studies.setup import change_settings
from reviewapp.withdrawals.withdrawing import withdraw
from tests.reviewapp.conftest import browser_of, make_user, url


@pytest.fixture
def readers(study, cast):
    """Three experts, of whom the second is also a coordinator and an auditor."""
    return cast.expert, cast.founder, set_roles(study, make_user("third"), ["expert"], None)


@pytest.mark.parametrize(
    ("labels", "wanted", "decision"),
    [
        ("a", 1, "a"),
        ("a", 2, None),
        ("aa", 2, "a"),
        ("ab", 2, None),
        ("aba", 2, "a"),
        ("abc", 2, "c"),
        ("bba", 2, "b"),
    ],
)
def test_what_decides(labels, wanted, decision):
    assert agreed(labels, wanted) == decision


def test_experts_are_handed_different_cases_and_a_reservation_gives_way(readers, make_case):
    one, two = sorted((make_case() for _ in range(2)), key=lambda case: case.id)
    first, second, third = readers
    assert leases.take_next(first) == leases.take_next(first) == one
    assert leases.reserve_following(first, one) == two
    assert leases.take_next(second) == two
    assert leases.take_next(third) is None
    assert not leases.hold(third, one)

    Lease.objects.filter(case=one).update(expires_at=timezone.now() - timedelta(seconds=1))
    assert leases.take_next(third) == one
    assert not leases.hold(first, one)


def test_a_case_on_a_colleagues_screen_does_not_open(study, readers, make_case):
    case = make_case()
    first, second = (browser_of(reader.user) for reader in readers[:2])
    first.get(url("case", study, case))
    page = second.get(url("case", study, case), follow=True)
    assert "A colleague is reading" in page.text
    assert "Record verdict" not in page.text
    assert second.post(url("lease", study, case)).status_code == 409


def test_skipping_goes_round_the_whole_queue(study, cast, make_case):
    cases = sorted((make_case() for _ in range(3)), key=lambda case: case.id)
    expert = browser_of(cast.expert.user)
    opened = [expert.get(url("next_case", study), follow=True).context["case"]]
    for _ in cases:
        opened.append(expert.get(url("skip", study, opened[-1]), follow=True).context["case"])
    assert opened == [*cases, cases[0]]


def test_two_reads_are_independent_and_a_third_settles_them(study, readers, make_case):
    change_settings(study, readers[1].user, reads_per_case=2)
    case = make_case()
    first, second, third = readers
    record_verdict(case, first, "uneven", "A telling note")
    assert (case.state, case.decision) == ("waiting", None)
    assert not open_to(first).exists()

    founder = browser_of(second.user)
    founder.post(url("reveal", study, case.recording))
    pages = [url(name, study) for name in ("queue", "recordings", "dashboard", "log")]
    for page in [*pages, url("case", study, case), url("recording", study, case.recording)]:
        response = founder.get(page)
        assert not response.context.get("history")
        assert "telling" not in response.text
        assert "<dd>uneven" not in response.text

    record_verdict(case, second, "fading")
    assert (case.state, case.decision) == ("waiting", None)
    assert "telling" not in founder.get(url("case", study, case)).text
    record_verdict(case, third, "uneven")
    assert (case.state, case.decision) == ("reviewed", "uneven")
    assert "telling" in founder.get(url("case", study, case)).text
    assert "<dd>uneven" in founder.get(url("log", study)).text


def test_an_expert_asks_for_a_second_opinion(study, readers, make_case):
    case = make_case(confidence=0.99, draw=0.01)
    answer = {"label": "slow", "asks_second_opinion": "on"}
    browser_of(readers[0].user).post(url("case", study, case), answer)
    change_settings(study, readers[1].user, spot_check_rate=0)  # It stays, having been read.
    assert [open_to(reader).count() for reader in readers] == [0, 1, 1]
    record_verdict(case, readers[2], "slow")
    assert case.decision == "slow"


@pytest.mark.parametrize("page", ["recordings", "log"])
def test_whoever_has_seen_the_verdict_gives_no_second_opinion(page, study, readers, make_case):
    case = make_case()
    first = record_verdict(case, readers[0], "slow")
    browser_of(readers[1].user).get(url(page, study))
    record_verdict(case, readers[0], "slow", "Unsure", amends=first.id, asks_second_opinion=True)
    assert [open_to(reader).count() for reader in readers] == [0, 0, 1]


def test_a_lone_expert_cannot_strand_a_case(study, cast, make_case):
    set_roles(study, cast.expert.user, [], None)
    with pytest.raises(InputError, match="No other expert"):
        record_verdict(make_case(), cast.founder, "slow", asks_second_opinion=True)


def test_an_amendment_needs_a_reason_and_leaves_the_earlier_verdict(study, cast, make_case):
    case = make_case()
    first = record_verdict(case, cast.expert, "slow")
    expert, page = browser_of(cast.expert.user), url("case", study, case)
    amendment = {"label": "uneven", "amends": first.id}
    assert "needs a reason" in expert.post(page, amendment | {"note": " "}).text
    for _ in range(2):
        assert expert.post(page, amendment | {"note": "Wrong key"}).status_code == 302
    stale = expert.post(page, amendment | {"label": "fading", "note": "From an old tab"})
    assert "amendment was not saved" in stale.text

    case.refresh_from_db()
    assert (case.decision, case.verdict.mode, case.verdicts.count()) == ("uneven", "assisted", 2)
    assert "<s>Slow</s>" in expert.get(page).text
    assert "Reason: Wrong key" in expert.get(page).text
    with pytest.raises(InputError, match="not saved"):
        record_verdict(case, cast.founder, "slow", "Not mine", amends=case.verdict_id)


def test_an_amendment_that_breaks_an_agreement_calls_the_third_reader(study, readers, make_case):
    change_settings(study, readers[1].user, reads_per_case=2)
    case = make_case()
    first, _ = (record_verdict(case, reader, "slow") for reader in readers[:2])
    assert case.decision == "slow"
    record_verdict(case, readers[0], "fading", "On reflection", amends=first.id)
    assert (case.decision, list(open_to(readers[2]))) == (None, [case])


def test_a_pulled_case_is_no_spot_check(study, cast, make_case):
    pulled, _ = (make_case(confidence=0.99) for _ in range(2))
    for _ in range(2):
        browser_of(cast.coordinator.user).post(url("pull", study, pulled))
    record_verdict(pulled, cast.expert, "steady")
    assert [routing.reason for routing in pulled.routings.order_by("created_at")] == [
        "accepted",
        "pulled",
    ]
    dashboard = browser_of(cast.auditor.user).get(url("dashboard", study))
    assert dashboard.context["hidden_errors"] is None


def test_a_verdict_records_what_was_shown_and_for_how_long(study, cast, make_case):
    expert, page = browser_of(cast.expert.user), url("case", study, make_case())
    for impossible in ("-1", "nan"):
        assert expert.post(page, {"label": "slow", "spent_s": impossible}).status_code == 200
    expert.post(page, {"label": "slow", "spent_s": "41.5", "played_s": "30"})
    verdict = Verdict.objects.get()
    assert (verdict.spent_s, verdict.played_s) == (41.5, 30)
    assert verdict.shown == ["recording", "measurements"]


@pytest.mark.parametrize("kind", ["tics", "gait", "voice"])
def test_a_key_means_the_same_in_every_assessment(kind):
    keys = {each.data["value"]: key for key, each in VerdictForm(None, kind, None).keyed_answers}
    assert (keys["control"], keys["other"], keys[UNASSESSABLE]) == (1, 8, 9)
    assert keys.get("parkinson", 2) == 2


def test_two_reads_need_two_experts(study, cast):
    def save():
        data = SettingsForm(None, study).initial | {"reads_per_case": 2}
        return browser_of(cast.coordinator.user).post(url("settings", study), data, follow=True)

    set_roles(study, cast.expert.user, [], None)
    assert "Invite a second expert first" in save().text
    set_roles(study, cast.expert.user, ["expert"], None)
    save()
    study.refresh_from_db()
    assert study.reads_per_case == 2


def test_a_withdrawal_during_a_read_is_explained(study, cast, make_case):
    case, expert = make_case(), browser_of(cast.expert.user)
    expert.get(url("case", study, case))
    withdraw(case.participant, cast.founder.user, erase=True)
    page = expert.post(url("case", study, case), {"label": "slow"}, follow=True)
    assert "has withdrawn" in page.text
    assert not case.verdicts.exists()
