from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from models.estimators.forest import Forest
from models.estimators.linear import Logistic

ROWS = np.random.default_rng(0).normal(5, 3, (3000, 6))


def labels(classes):
    return (ROWS[:300, 0] + ROWS[:300, 1] ** 2).astype(int) % classes


@pytest.fixture(scope="module")
def forest():
    return Forest.export(RandomForestClassifier(3, random_state=0).fit(ROWS[:300], labels(2)))


@pytest.mark.parametrize("classes", [2, 4])
def test_an_exported_forest_predicts_as_scikit_learn_does(classes):
    fitted = RandomForestClassifier(10, min_samples_leaf=2, random_state=0).fit(
        ROWS[:300], labels(classes)
    )
    assert Forest.export(fitted).probabilities(ROWS) == pytest.approx(
        fitted.predict_proba(ROWS), abs=1e-6
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_an_exported_regression_predicts_as_scikit_learn_does(classes):
    scaler = StandardScaler().fit(ROWS)
    fitted = LogisticRegression().fit(scaler.transform(ROWS[:300]), labels(classes))
    expected = fitted.predict_proba(scaler.transform(ROWS))
    assert Logistic.export(fitted, scaler).probabilities(ROWS) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("field", "edit", "cause"),
    [
        ("children", np.zeros_like, "loop"),
        ("children", lambda children: children + 10**6, "child is out of range"),
        ("feature", lambda feature: feature + 6, "feature is out of range"),
        ("threshold", lambda threshold: threshold[1:], "do not match"),
        ("shares", lambda shares: shares * np.nan, "not probabilities"),
    ],
)
def test_a_broken_forest_is_refused(forest, field, edit, cause):
    with pytest.raises(ValueError, match=cause):
        replace(forest, **{field: edit(getattr(forest, field))})
