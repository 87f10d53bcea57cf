from statistics import fmean

import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.simulated_studies import estimates
from models.evaluation.hybrid import (
    NO_LABEL,
    OTHER_CODE,
    UNASSESSABLE_CODE,
    against_experts,
    against_references,
    balanced_accuracy,
)
from tests.models.outcomes import A, B, accepted, cases, spot_checks, together


def model_of(outcomes):
    return balanced_accuracy(against_references(outcomes)["model"])


def values(judged):
    found = {name: balanced_accuracy(answers).estimate for name, answers in judged.items()}
    return {name: estimate and estimate.value for name, estimate in found.items()}


def hidden_errors(*groups):
    overall = against_experts(together(*groups))["overall"]
    return overall.weight[~overall.right].sum()


def test_each_label_counts_alike_however_common():
    groups = cases(90, A, reference=A), cases(5, B, reference=B), cases(5, A, reference=B)
    accuracy = model_of(together(*groups))
    assert (accuracy.estimate.value, accuracy.cases) == (0.75, 100)


def test_one_true_label_gives_counts_but_no_estimate():
    accuracy = model_of(together(cases(3, A, reference=A), cases(1, B, reference=A)))
    assert (accuracy.estimate, accuracy.cases) == (None, 4)
    for measure in (against_experts, against_references):
        assert set(values(measure(cases(0, A))).values()) == {None}


def test_the_interval_keeps_its_width_when_no_error_has_been_seen():
    estimate = model_of(together(cases(10, A, reference=A), cases(10, B, reference=B))).estimate
    exact = binomtest(10, 10).proportion_ci(method="exact").low
    assert (estimate.low, estimate.high) == pytest.approx((1 - (1 - exact) / 2**0.5, 1))


def test_more_recordings_of_the_same_people_do_not_narrow_the_interval():
    once = together(cases(8, A, reference=A), cases(2, B, reference=A), cases(9, B, reference=B))
    five_times = once[np.tile(np.arange(len(once)), 5)]
    assert vars(model_of(five_times).estimate) == pytest.approx(vars(model_of(once).estimate))


def test_references_measure_the_three_apart():
    judged = against_references(
        together(
            accepted(3, A, reference=A),
            accepted(1, A, reference=B),
            cases(1, B, reference=A, verdict=A),
            cases(1, A, reference=B, verdict=B),
            cases(1, B, reference=B, verdict=UNASSESSABLE_CODE),
            cases(1, B, reference=B),
        )
    )
    assert values(judged) == {"model": 0.625, "experts": 1, "overall": 0.75}
    assert [answers.cases for answers in judged.values()] == [8, 2, 6]


def test_a_spot_check_stands_for_the_accepted_cases():
    groups = (
        accepted(18, A),
        spot_checks(1, A, verdict=A),
        spot_checks(1, A, verdict=B),
        cases(10, B, verdict=B),
    )
    judged = against_experts(together(*groups))
    assert values(judged) == {"model": fmean([1, 10 / 20]), "overall": fmean([1, 11 / 20])}
    assert (judged["overall"].cases, hidden_errors(*groups)) == (12, 9)


@pytest.mark.parametrize("unlike", [{"predicted": B}, {"predicted": A, "version": 1}])
def test_accepted_cases_that_nobody_has_sampled_are_never_assumed_right(unlike):
    doubtful = cases(5, A, verdict=A), cases(5, B, verdict=B)
    outcomes = together(*doubtful, spot_checks(5, A, verdict=A), accepted(50, **unlike))
    assert values(against_experts(outcomes)) == {"model": None, "overall": None}


def test_cases_sampled_at_a_lower_rate_weigh_more():
    all_checked = spot_checks(10, A, verdict=A, rate=1)
    assert hidden_errors(all_checked, accepted(9, A), spot_checks(1, A, verdict=B)) == 9


def test_another_disorder_is_an_error_of_the_model_and_not_of_the_decision():
    outcomes = together(
        cases(3, A, verdict=A),
        cases(1, A, verdict=OTHER_CODE),
        cases(4, B, verdict=B),
        cases(1, NO_LABEL, verdict=OTHER_CODE),
    )
    assert values(against_experts(outcomes)) == {"model": 0.875, "overall": 1}


def test_people_whom_the_model_was_fitted_on_say_nothing_of_it():
    outcomes = together(
        *(cases(1, given, reference=truth, verdict=truth) for given in (A, B) for truth in (A, B)),
        cases(20, A, reference=A, verdict=A, fitted=True),
        accepted(20, B, reference=B, fitted=True),
    )
    for measure in (against_experts, against_references):
        judged = measure(outcomes)
        assert (values(judged)["model"], judged["overall"].cases) == (0.5, 4)
    assert against_references(outcomes)["experts"].cases == 24


@pytest.mark.parametrize("has_references", [False, True])
def test_estimates_are_centred_and_their_intervals_cover_the_truth(has_references):
    figures = estimates(studies=300, people=100, has_references=has_references, seed=0)
    assert figures["no spot check erred"] > 25
    for name in ("model", "overall"):
        assert abs(figures[f"{name} bias"]) < 1
        assert figures[f"{name} coverage"] >= 92
    assert has_references or abs(figures["unweighted bias"]) > 5
