import re

import pytest

from pipeline.errors import InputError
from reviewapp.audit.models import Entry
from reviewapp.review.models import Verdict
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.members import set_roles
from reviewapp.studies.setup import change_settings
from tests.reviewapp.conftest import browser_of, url

EVIDENCE = ["Taps: 4711", "Tap count"]
PREDICTION = ["0.731", "the rhythm", "below the threshold"]
IDENTITY = ["TELLING-CODE", "telling-name.json", "<dd>Fading"]


@pytest.fixture
def case(make_case):
    return make_case(
        confidence=0.731, code="TELLING-CODE", file_name="telling-name.json", reference="fading"
    )


def shown(response):
    return [text for text in EVIDENCE + PREDICTION + IDENTITY if text in response.text]


@pytest.mark.parametrize(
    ("mode", "before"),
    [("blind", []), ("measurements", EVIDENCE), ("assisted", EVIDENCE + PREDICTION)],
)
def test_each_mode_shows_its_share_until_the_verdict_is_in(mode, before, study, cast, case):
    change_settings(study, cast.founder.user, reading_mode=mode)
    expert = browser_of(cast.expert.user)
    page = url("case", study, case)
    assert shown(expert.get(page)) == before
    assert shown(expert.post(page, {"label": "nonsense"})) == before
    assert shown(expert.post(page, {"label": "other"}, follow=True)) == ["0.731"]
    assert shown(expert.get(page)) == EVIDENCE + PREDICTION + IDENTITY
    assert Verdict.objects.get().mode == mode


def test_a_blinded_page_is_the_same_whatever_the_model_said(study, cast, make_case):
    cases = [
        make_case(label="slow", confidence=0.6),
        make_case(label="uneven", confidence=0.99, draw=0.01),
        make_case(label="steady", confidence=0.99, shaky=True),
        make_case(label=None),
    ]
    assert len({case.reason for case in cases}) == 4
    expert = browser_of(cast.expert.user)
    random_parts = r'[0-9a-f-]{36}|Case [0-9A-F]{8}|value="\w{64}"'
    pages = {re.sub(random_parts, "", expert.get(url("case", study, c)).text) for c in cases}
    assert len(pages) == 1

    queue = expert.get(url("queue", study))
    assert list(queue.context["page"]) == sorted(cases, key=lambda case: case.id)
    for page in (queue, expert.get(url("dashboard", study))):
        assert not any(case.get_reason_display() in page.text for case in cases)
    assert "Spot check: 1" in browser_of(cast.coordinator.user).get(url("dashboard", study)).text


def test_the_founder_stays_blinded_through_every_page_of_their_other_roles(study, cast, case):
    founder = browser_of(cast.founder.user)
    pages = [url(name, study) for name in ("recordings", "dashboard", "log")]
    for page in [*pages, url("recording", study, case.recording)]:
        text = founder.get(page).text
        assert not re.search(r"0\.731|slow|low.confidence|fading", text, re.IGNORECASE), page
    assert record_verdict(case, cast.founder, "slow").mode == "measurements"
    assert "0.731" in founder.get(url("recordings", study)).text


def test_the_founder_who_looks_gives_an_assisted_verdict(study, cast, case):
    page = browser_of(cast.founder.user).post(url("reveal", study, case.recording), follow=True)
    assert shown(page) == EVIDENCE + PREDICTION + IDENTITY
    assert record_verdict(case, cast.founder, "slow").mode == "assisted"


def test_what_was_seen_in_another_role_still_counts(study, cast, case):
    for _ in range(2):
        assert "0.731" in browser_of(cast.coordinator.user).get(url("recordings", study)).text
    assert Entry.objects.filter(action="case.seen").count() == 1
    member = set_roles(study, cast.coordinator.user, ["expert"], cast.founder.user)
    assert record_verdict(case, member, "slow").mode == "assisted"


def test_a_stricter_mode_does_not_undo_what_was_seen(study, cast, case):
    browser_of(cast.expert.user).get(url("case", study, case))
    change_settings(study, cast.founder.user, reading_mode="blind")
    assert record_verdict(case, cast.expert, "slow").mode == "measurements"


def test_with_nothing_to_play_the_measurements_are_the_recording(study, cast, make_case):
    change_settings(study, cast.founder.user, reading_mode="blind")
    case = make_case(sound=False)
    page = browser_of(cast.expert.user).get(url("case", study, case))
    assert shown(page) == EVIDENCE
    assert 'id="player"' not in page.text
    assert record_verdict(case, cast.expert, "slow").mode == "measurements"


def test_a_double_submit_makes_one_verdict_and_a_late_one_is_refused(study, cast, case):
    page = url("case", study, case)
    first, second = browser_of(cast.expert.user), browser_of(cast.founder.user)
    second.get(page)
    for _ in range(2):
        assert first.post(page, {"label": "uneven"}).status_code == 302
    late = second.post(page, {"label": "slow"})
    assert "Your answer was not saved" in late.text
    assert "Your answer was not saved" in first.post(page, {"label": "slow"}).text
    case.refresh_from_db()
    assert (case.decision, case.verdicts.count()) == ("uneven", 1)


def test_only_an_expert_with_one_of_the_assessments_labels_gives_a_verdict(cast, case):
    with pytest.raises(InputError, match="experts"):
        record_verdict(case, cast.coordinator, "slow")
    with pytest.raises(InputError, match="not an answer"):
        record_verdict(case, cast.expert, "tourette")


def test_landmarks_are_measurements(study, cast, case):
    change_settings(study, cast.founder.user, reading_mode="blind")
    overlay = url("overlay", study, case.recording)
    for reader in (cast.expert, cast.founder):
        assert browser_of(reader.user).get(overlay).status_code == 403
    record_verdict(case, cast.expert, "slow")
    expert = browser_of(cast.expert.user)
    expert.get(url("case", study, case))
    assert expert.get(overlay).status_code == 200
    assert expert.get(overlay, {"at": "nan"}).status_code == 400


def test_other_visits_show_only_where_they_unblind_nothing(study, cast, make_case):
    change_settings(study, cast.founder.user, reading_mode="blind")
    accepted = make_case(code="P", confidence=0.99)
    case, _unread = make_case(code="P"), make_case(code="P")
    make_case(code="Someone else", confidence=0.99)
    expert, page = browser_of(cast.expert.user), url("case", study, case)
    assert expert.get(page).context["visits"] is None
    record_verdict(case, cast.expert, "slow")
    visits = expert.get(page).context["visits"]
    assert visits.cases == [accepted, case]
    assert [trend.line for trend in visits.trends] == ["0,0.000 1,0.000", ""]
    assert expert.get(url("playback", study, accepted.recording)).status_code == 404

    change_settings(study, cast.founder.user, spot_check_rate=1)
    assert record_verdict(accepted, cast.expert, "slow").mode == "measurements"
