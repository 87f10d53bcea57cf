import numpy as np
import pytest
from sklearn import metrics as reference

from models.evaluation.metrics import score, top_accuracy


@pytest.mark.parametrize("count", [2, 4])
def test_scores_agree_with_scikit_learn(count):
    rng = np.random.default_rng(count)
    truth = rng.integers(count, size=200)
    votes = rng.integers(1, 5, (200, count)) + np.eye(count)[truth]  # Whole numbers give ties.
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    pair = truth, probabilities.argmax(axis=1)

    scores = score(truth, probabilities)

    assert scores.confusion == reference.confusion_matrix(*pair).tolist()
    assert scores.accuracy == pytest.approx(reference.accuracy_score(*pair))
    assert scores.balanced_accuracy == pytest.approx(reference.balanced_accuracy_score(*pair))
    assert scores.mcc == pytest.approx(reference.matthews_corrcoef(*pair))
    assert scores.kappa == pytest.approx(reference.cohen_kappa_score(*pair))
    for n, ours in enumerate(scores.classes):
        binary, ranked = (truth == n, pair[1] == n), (truth == n, probabilities[:, n])
        precision, recall, f_score, _ = reference.precision_recall_fscore_support(
            *binary, average=None
        )
        assert [ours.npv, ours.precision] == pytest.approx(precision)
        assert [ours.specificity, ours.sensitivity] == pytest.approx(recall)
        assert ours.f_score == pytest.approx(f_score[1])
        assert ours.roc_area == pytest.approx(reference.roc_auc_score(*ranked))
        assert ours.pr_area == pytest.approx(reference.average_precision_score(*ranked))


def test_always_giving_the_shares_has_the_baseline_errors_and_no_precision():
    truth = np.repeat([0, 1], [48, 147])  # Little's table, where the paper's ZeroR has .37 and .43.

    scores = score(truth, np.tile([48 / 195, 147 / 195], (195, 1)))

    assert (scores.mae, scores.rmse) == pytest.approx((0.37, 0.43), abs=0.005)
    assert (scores.rae, scores.rrse, scores.kappa) == pytest.approx((1, 1, 0))
    assert scores.mcc is None
    assert scores.classes[0].precision is None


def test_top_accuracy_weighs_classes_alike():
    probabilities = np.tile([0.5, 0.3, 0.2], (5, 1))
    assert top_accuracy(np.array([0, 0, 0, 1, 2]), probabilities, 2) == pytest.approx(2 / 3)
