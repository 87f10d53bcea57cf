import numpy as np
import pytest

from benchmarks.simulated_studies import recommendations
from models.evaluation.hybrid import NO_LABEL
from models.evaluation.thresholds import explore, read_at_random
from tests.models.outcomes import A, B, accepted, cases, together


def flawless(people):
    return [cases(people // 2, label, reference=label, confidence=0.9) for label in (A, B)]


def test_exactly_the_threshold_is_not_below_it_and_spot_checks_are_review():
    outcomes = together(*flawless(8), cases(2, NO_LABEL, reference=A))
    explorer = explore(outcomes, True, expert_accuracy=0.7, spot_check_rate=0.25)
    assert explorer.at(0.9).share_reviewed == pytest.approx(0.4)
    assert explorer.at(0.9).accuracy == pytest.approx(1 - 0.3 * (0.5 + 0.25) / 2)
    assert (explorer.at(0.91).share_reviewed, explorer.at(0.91).accuracy) == pytest.approx((1, 0.7))


def test_a_flawless_record_needs_enough_people_and_not_enough_recordings():
    def recommended(outcomes):
        best = explore(outcomes, True, 0.95).recommend(0.95)
        return best and best.threshold

    few = together(*flawless(40))
    assert recommended(few) is recommended(few[np.tile(np.arange(40), 50)]) is None
    assert recommended(together(*flawless(140))) == 0.5


def test_the_least_review_that_reaches_the_target_is_recommended():
    wrong = [cases(100, label, reference=1 - label, confidence=0.75) for label in (A, B)]
    explorer = explore(together(*flawless(1000), *wrong), True, 0.95)
    assert explorer.recommend(0.95).threshold == 0.8
    assert explorer.recommend(0.99) is None


def test_after_a_lower_rate_the_sample_does_not_favour_doubtful_cases():
    outcomes = together(
        cases(3, A, verdict=A, draw=[0.01, 0.2, 0.6]),
        accepted(1, A, draw=0.1),
        cases(1, A, verdict=A, draw=0.6, rate=1),
    )
    assert read_at_random(outcomes).tolist() == [True, False, False, False, True]


@pytest.mark.parametrize(("people", "has_references"), [(300, True), (1500, False)])
def test_recommendations_are_made_and_keep_their_promise(people, has_references):
    figures = recommendations(studies=150, people=people, has_references=has_references, seed=0)
    assert figures["missed"] <= 5
    assert figures["made"] >= 25
