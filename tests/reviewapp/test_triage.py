import math
import subprocess
import sys

import pytest

from models.results import Prediction, Result
from pipeline.quality import Finding
from reviewapp.formats import probability
from reviewapp.review.triage import Reason, needs_review, triage
from reviewapp.studies.setup import change_settings


def result(confidence, *findings):
    prediction = confidence and Prediction({"a": confidence, "b": 1 - confidence})
    return Result(60, findings, prediction, {})


@pytest.mark.parametrize(
    ("outcome", "draw", "reason"),
    [
        (result(None), 0.0, Reason.NO_PREDICTION),
        (result(0.99, Finding("cut", "")), 0.0, Reason.UNDERMINED),
        (result(0.99, Finding("small", "", undermines=False)), 0.5, Reason.ACCEPTED),
        (result(math.nextafter(0.9, 0)), 0.0, Reason.LOW_CONFIDENCE),
        (result(math.nan), 0.5, Reason.LOW_CONFIDENCE),
        (result(0.9), 0.1, Reason.ACCEPTED),
        (result(0.9), 0.099, Reason.SPOT_CHECK),
    ],
)
def test_the_first_matching_rule_wins(outcome, draw, reason):
    assert triage(outcome, 0.9, 0.1, draw) == reason
    assert needs_review(outcome) == (reason not in (Reason.ACCEPTED, Reason.SPOT_CHECK))


def test_the_rule_needs_no_django():
    code = "import sys, reviewapp.review.triage; assert 'django' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_confidence_below_the_threshold_never_reads_as_reaching_it():
    shown = [probability(p) for p in (0.8999, 0.1001, 0.9, 1 - 0.71, 0.4996, 1e-9)]
    assert shown == ["0.899", "0.101", "0.900", "0.290", "0.499", "0.001"]


def history(case):
    return [
        (r.reason, r.threshold, r.spot_check_rate) for r in case.routings.order_by("created_at")
    ]


def test_a_new_threshold_holds_for_later_cases_only(study, cast, make_case):
    earlier = make_case(confidence=0.92)
    change_settings(study, cast.founder.user, threshold=0.95)
    later = make_case(confidence=0.92)
    assert history(earlier) == [("accepted", 0.9, 0.1)]
    assert history(later) == [("low_confidence", 0.95, 0.1)]


def test_a_case_is_a_spot_check_while_its_one_draw_is_under_the_rate(study, cast, make_case):
    drawn, spared, doubtful = (
        make_case(confidence=0.95, draw=0.2),
        make_case(confidence=0.95, draw=0.4),
        make_case(draw=0.2),
    )
    change_settings(study, cast.founder.user, spot_check_rate=0.3, threshold=0.99)
    drawn.refresh_from_db()
    assert (drawn.state, drawn.decision) == ("waiting", None)

    change_settings(study, cast.founder.user, spot_check_rate=0.1)
    drawn.refresh_from_db()
    assert (drawn.state, drawn.decision, drawn.peak_rate) == ("accepted", "slow", 0.3)
    assert history(drawn) == [
        ("accepted", 0.9, 0.1),
        ("spot_check", 0.9, 0.3),
        ("accepted", 0.9, 0.1),
    ]
    assert len(history(spared)) == len(history(doubtful)) == 1
