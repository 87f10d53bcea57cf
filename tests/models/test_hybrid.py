import random
from statistics import fmean

import pytest
from scipy.stats import binomtest

from models.evaluation.hybrid import (
    OTHER,
    UNASSESSABLE,
    Answer,
    Outcome,
    against_experts,
    against_references,
    balanced_accuracy,
)


def cases(count, predicted, **fields):
    return [Outcome(object(), predicted, **fields) for _ in range(count)]


def answers(label, right, wrong):
    return [Answer(object(), label, number < right) for number in range(right + wrong)]


def test_each_label_counts_alike_however_common():
    accuracy = balanced_accuracy(answers("a", 90, 0) + answers("b", 5, 5))
    assert (accuracy.estimate.value, accuracy.cases, accuracy.right) == (0.75, 100, 95)


def test_one_true_label_gives_counts_but_no_estimate():
    accuracy = balanced_accuracy(answers("a", 3, 1))
    assert (accuracy.estimate, accuracy.right, accuracy.cases) == (None, 3, 4)
    assert against_experts([]).overall.cases == against_references([]).model.cases == 0


def test_the_interval_keeps_its_width_when_no_error_has_been_seen():
    estimate = balanced_accuracy(answers("a", 10, 0) + answers("b", 10, 0)).estimate
    exact = binomtest(10, 10).proportion_ci(method="exact").low
    assert (estimate.low, estimate.high) == pytest.approx((1 - (1 - exact) / 2**0.5, 1))


def test_more_recordings_of_the_same_people_do_not_narrow_the_interval():
    once = answers("a", 8, 2) + answers("b", 7, 3)
    assert vars(balanced_accuracy(once * 5).estimate) == pytest.approx(
        vars(balanced_accuracy(once).estimate)
    )


def test_references_measure_the_three_apart():
    accuracy = against_references(
        cases(3, "a", reference="a", accepted=True)
        + cases(1, "a", reference="b", accepted=True)
        + cases(1, "b", reference="a", verdict="a")
        + cases(1, "a", reference="b", verdict="b")
        + cases(1, "b", reference="b", verdict=UNASSESSABLE)
        + cases(1, "b", reference="b")
    )
    figures = accuracy.model, accuracy.experts, accuracy.overall
    assert [(f.estimate.value, f.cases) for f in figures] == [(0.625, 8), (1, 2), (0.75, 6)]


def test_a_spot_check_stands_for_the_accepted_cases():
    accuracy = against_experts(
        cases(18, "a", accepted=True, spot_check_rate=0.1)
        + cases(1, "a", verdict="a", spot_check_rate=0.1)
        + cases(1, "a", verdict="b", spot_check_rate=0.1)
        + cases(10, "b", verdict="b")
    )
    assert accuracy.experts is None
    assert accuracy.hidden_errors == 9
    assert accuracy.model.estimate.value == fmean([10 / 10, 10 / 20])
    assert accuracy.overall.estimate.value == fmean([10 / 10, 11 / 20])


def test_accepted_cases_that_nobody_has_sampled_are_never_assumed_right():
    doubtful = cases(5, "a", verdict="a") + cases(5, "b", verdict="b")
    accuracy = against_experts(doubtful + cases(50, "a", accepted=True, spot_check_rate=0.1))
    assert accuracy.model.estimate is accuracy.overall.estimate is accuracy.hidden_errors is None


def test_cases_sampled_at_a_lower_rate_weigh_more():
    accuracy = against_experts(
        cases(10, "a", verdict="a", spot_check_rate=1.0)
        + cases(9, "a", accepted=True, spot_check_rate=0.1)
        + cases(1, "a", verdict="b", spot_check_rate=0.1)
    )
    assert accuracy.hidden_errors == 9


def test_another_disorder_is_an_error_of_the_model_and_not_of_the_decision():
    accuracy = against_experts(
        cases(3, "a", verdict="a")
        + cases(1, "a", verdict=OTHER)
        + cases(4, "b", verdict="b")
        + cases(1, None, verdict=OTHER)
    )
    assert (accuracy.model.estimate.value, accuracy.overall.estimate.value) == (0.875, 1)


def simulate(rng, people=100, rate=0.1):
    """A study with perfect experts, in which a person's recordings tend to fare alike."""
    outcomes = []
    for person in range(people):
        truth, other = ("a", "b") if rng.random() < 0.4 else ("b", "a")
        ease = rng.random()
        for _ in range(rng.randint(1, 5)):
            ease = ease if rng.random() < 0.7 else rng.random()
            confident = ease > 0.25
            predicted = other if ease < 0.065 or ease > 0.967 else truth
            accepted = confident and rng.random() >= rate
            verdict = None if accepted else truth
            outcomes.append(
                Outcome(person, predicted, verdict, truth, accepted, rate if confident else None)
            )
    return outcomes


@pytest.mark.parametrize("measure", [against_experts, against_references])
def test_estimates_are_centred_and_their_intervals_cover_the_truth(measure):
    rng = random.Random(0)
    studies = [measure(simulate(rng)) for _ in range(300)]
    for name, truth in [("model", 1 - 0.065 - 0.033), ("overall", 1 - 0.9 * 0.033)]:
        estimates = [getattr(study, name).estimate for study in studies]
        assert fmean(each.value for each in estimates) == pytest.approx(truth, abs=0.01)
        assert fmean(each.low <= truth <= each.high for each in estimates) >= 0.95
