"""Two studies that differ only in what is withheld must look alike, at every address."""

import re

import pytest

from pipeline.annotations.files import FORMATS
from pipeline.annotations.marks import Mark
from reviewapp.annotations.revisions import revise
from reviewapp.review import leases
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import ReadingMode, Study
from reviewapp.studies.setup import change_settings, create_study
from tests.reviewapp.conftest import browser_of, url
from tests.reviewapp.routes import addresses

IDENTITIES = [
    {"code": "ONE", "file_name": "control.json"},
    {"code": "THE-OTHER", "file_name": "patient.json"},
]
# An assisted study withholds none of these: its dashboard counts waiting cases by reference.
PREDICTIONS = [
    {"label": "slow", "confidence": 0.6, "shaky": True, "reference": "steady"},
    {"label": "uneven", "confidence": 0.99, "draw": 0.01, "reference": "fading"},
]
RANDOM = re.compile(
    r"[0-9a-f]{8}-[0-9a-f-]{27}|\b[0-9A-F]{8}\b|value=\"\w{64}\"|\d{4}-\d\d-\d\d[ T][\d:.+]+"
)


@pytest.fixture
def seen_of(cast, make_case):
    """All that the expert is sent of a new study whose one case a colleague has read and marked."""
    expert = browser_of(cast.expert.user)

    def fetch(address):
        response = expert.get(address)
        headers = {
            k: v for k, v in response.items() if k not in ("Expires", "Last-Modified", "ETag")
        }
        return RANDOM.sub("", f"{response.status_code} {headers} {response.getvalue().decode()}")

    def seen_of(mode, colleagues_label, **details):
        study = Study(name="Twin", reading_mode=mode, reads_per_case=2)
        create_study(study, cast.founder.user)
        colleague = study.members.get()
        reader = set_roles(study, cast.expert.user, ["expert"], colleague.user)
        case = make_case(study, **details)
        record_verdict(case, colleague, colleagues_label, f"Surely {colleagues_label}")
        theirs = revise(case, colleague, [Mark(0, 100 * len(colleagues_label), "heavy")])
        own = revise(case, reader, [Mark(0, 1, "light")])
        recording = case.recording
        known = {
            "study_id": study.id,
            "case_id": case.id,
            "recording_id": recording.id,
            "participant_id": recording.participant_id,
            "job_id": recording.analysis_job.id,
            "revision_id": theirs.id,
        }
        swept = {name: address for name, address in addresses(**known) if str(study.id) in address}
        swept |= {name: f"{url('export_marks', study, own)}?format={name}" for name in FORMATS}
        return {name: fetch(address) for name, address in swept.items()}

    return seen_of


@pytest.mark.parametrize("mode", ReadingMode.values)
def test_no_answer_depends_on_what_is_withheld(mode, seen_of):
    predictions = PREDICTIONS[:1] * 2 if mode == "assisted" else PREDICTIONS
    one, other = (
        seen_of(mode, label, **identity, **prediction)
        for label, identity, prediction in zip(
            ("slow", "steady"), IDENTITIES, predictions, strict=True
        )
    )
    for name in one:
        assert one[name] == other[name], name
    assert all(one[name].startswith("200") for name in ("case", "playback", "queue", *FORMATS))
    assert any("4711" in answer for answer in one.values()) == (mode != "blind")


def test_the_sweep_notices_a_prediction_where_one_is_shown(seen_of):
    one, other = (seen_of("assisted", "slow", label=label) for label in ("slow", "uneven"))
    assert one["case"] != other["case"]


@pytest.mark.parametrize("mode", ReadingMode.values)
def test_the_queue_is_in_the_order_of_its_random_ids(mode, study, cast, make_case):
    change_settings(study, cast.founder.user, reading_mode=mode)
    cases = [make_case(confidence=0.4 + 0.11 * step, draw=0.01) for step in range(6)]
    cases.sort(key=lambda case: case.id)
    assert {case.id.version for case in cases} == {4}
    assert list(browser_of(cast.expert.user).get(url("queue", study)).context["page"]) == cases
    handed = [leases.take_next(cast.expert)]
    while len(handed) < len(cases):
        handed.append(leases.take_next(cast.expert, handed[-1].id))
    assert handed == cases
