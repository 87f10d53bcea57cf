"""Logistic regression with a chosen penalty, in every scikit-learn that the lock pins."""

from typing import Any

from sklearn.linear_model import LogisticRegression


def logistic_regression(c: float, **settings: Any) -> Any:
    """Release 1.10 takes the penalty as `alpha`, which is 1 / C, and warns of `C`."""
    regression = LogisticRegression(**settings)
    penalty = {"alpha": 1 / c} if "alpha" in regression.get_params() else {"C": c}
    return regression.set_params(**penalty)
