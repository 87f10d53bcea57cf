import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.simulated_studies import LIKE_THE_PAPERS, simulate
from models.evaluation import diagnostics
from models.evaluation.hybrid import against_experts, against_references
from tests.models.outcomes import A, B, accepted, cases, spot_checks, together


def by_risk(outcomes, measure):
    answers = measure(outcomes)["model"]
    return answers, answers.truth == B, outcomes.risk[answers.case]


def test_sensitivity_and_specificity_are_weighted():
    outcomes = together(
        accepted(18, A),
        spot_checks(1, A, verdict=A),
        spot_checks(1, A, verdict=B),
        cases(5, B, verdict=B),
        cases(2, B, verdict=A),
    )
    answers = against_experts(outcomes)["model"]
    assert diagnostics.sensitivity(answers, B).value == pytest.approx(5 / 15)
    assert diagnostics.specificity(answers, B).value == pytest.approx(10 / 12)
    assert diagnostics.sensitivity(answers, 2) is None


def test_spot_checks_give_the_curves_that_references_would():
    outcomes = simulate(LIKE_THE_PAPERS, 10_000, np.random.default_rng(0))
    sampled, whole = (by_risk(outcomes, each) for each in (against_experts, against_references))
    answers, diseased, risk = sampled
    area = diagnostics.roc(answers, diseased, risk.round(1)).area.value  # With many ties.
    assert area == pytest.approx(
        roc_auc_score(diseased, risk.round(1), sample_weight=answers.weight)
    )
    area = diagnostics.roc(*sampled).area
    assert roc_auc_score(diseased, risk) < area.low < diagnostics.roc(*whole).area.value < area.high
    bands = zip(diagnostics.calibration(*sampled), diagnostics.calibration(*whole), strict=True)
    for estimated, known in bands:
        assert estimated.diseased.value == pytest.approx(known.diseased.value, abs=0.01)


def test_a_perfect_curve_of_few_people_has_a_wide_interval():
    controls, patients = cases(5, A, reference=A, risk=0.0), cases(5, B, reference=B, risk=1.0)
    curve = diagnostics.roc(*by_risk(together(controls, patients), against_references))
    assert curve.area.low < 0.8 < curve.area.value == 1
    assert (curve.false_positive_rate[-1], curve.sensitivity[0]) == (1, 0)
    assert diagnostics.roc(*by_risk(controls, against_references)) is None


def test_kappa():
    first, second = np.repeat([[A, B, A, B], [A, B, B, A]], [40, 40, 10, 10], axis=1)
    found = diagnostics.agreement(first, second, np.arange(100))
    assert (found.observed.value, found.kappa.value) == pytest.approx((0.8, 0.6))
    assert 0.4 < found.kappa.low < found.kappa.high < 0.75
    assert diagnostics.agreement(first[:40], second[:40], np.arange(40)).kappa is None
