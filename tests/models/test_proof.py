import pytest

from benchmarks.simulated_studies import MODELS, proofs
from models.evaluation.proof import Check, conditions

A, B = Check("a", "a"), Check("b", "b")
MISSED_A, MISSED_B, OTHER = Check("b", "a"), Check("a", "b"), Check("a", "other")


@pytest.mark.parametrize(
    ("checks", "met"),
    [
        ([], "----"),
        ([A] * 20 + [B] * 10, "++++"),
        ([A] * 19 + [B] * 10, "-+++"),
        ([A] * 21 + [B] * 9, "+-++"),
        ([A] * 40, "+--+"),
        ([MISSED_B] * 2 + [A] * 20 + [B] * 8, "++++"),  # Exactly 90 %.
        ([MISSED_B] * 3 + [A] * 90 + [B] * 7, "++-+"),  # 97 % of the cases, but 85 % balanced.
        ([A, B] * 50 + [MISSED_A] * 3, "++++"),
        ([A, B] * 50 + [MISSED_A] * 3 + [OTHER], "+++-"),
        ([A, B] * 50 + [MISSED_A] * 4 + [A] * 17, "++++"),
        ([OTHER] * 10 + [B] * 30, "+--+"),
    ],
)
def test_each_condition_at_its_edge(checks, met):
    assert "".join("+" if condition.met else "-" for condition in conditions(checks)) == met


@pytest.mark.parametrize(
    ("name", "least", "most"), [("good", 90, 100), ("poor", 0, 30), ("constant", 0, 0)]
)
def test_how_often_simulated_models_become_proven(name, least, most):
    rates = proofs(MODELS[name], studies=100, people=60, has_references=True, seed=0)
    assert least <= rates["at the end"] <= rates["at some time"] <= most
