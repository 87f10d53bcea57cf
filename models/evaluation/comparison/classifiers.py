"""Counterparts of the classifiers in Sujatha and Rajagopalan's comparison, at Weka's defaults."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from models.evaluation.comparison.local import LocallyWeighted, OneStepHMM, RBFNetwork
from models.evaluation.comparison.rules import BayesNet, DecisionTable, OneR
from models.regression import logistic_regression
from pipeline.types import Floats, Ints

Recipe = Callable[[Floats], Any]
"""Makes an unfitted classifier that suits the shape of these training rows."""


class Boosting:
    def fit(self, rows: Floats, truth: Ints) -> Any:
        try:
            return AdaBoostClassifier(n_estimators=10, random_state=0).fit(rows, truth)
        except ValueError:  # scikit-learn refuses to go on when no stump beats chance.
            return DummyClassifier().fit(rows, truth)


CLASSIFIERS: dict[str, Recipe] = {
    "ZeroR": lambda rows: DummyClassifier(),
    "OneR": lambda rows: OneR(),
    "Naive Bayes": lambda rows: GaussianNB(),
    "Bayes net": lambda rows: BayesNet(),
    "HMM": lambda rows: OneStepHMM(),
    "Logistic": lambda rows: make_pipeline(
        StandardScaler(), logistic_regression(c=1e4, max_iter=500)
    ),
    "RBF network": lambda rows: RBFNetwork(),
    "MLP": lambda rows: MLPClassifier(
        [min(rows.shape[1] // 2 + 1, 50)], "logistic", solver="lbfgs", alpha=0.01, random_state=0
    ),
    "SGD": lambda rows: SGDClassifier(
        learning_rate="constant", eta0=0.01, max_iter=500, tol=None, random_state=0
    ),
    "SMO": lambda rows: SVC(kernel="linear"),
    "IBk": lambda rows: KNeighborsClassifier(1),
    "LWL": lambda rows: LocallyWeighted(),
    "AdaBoost": lambda rows: Boosting(),
    "Decision table": lambda rows: DecisionTable(),
    "J48": lambda rows: DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=2, ccp_alpha=2 / len(rows), random_state=0
    ),
    "Random forest": lambda rows: RandomForestClassifier(
        criterion="entropy", max_features=int(np.log2(rows.shape[1])) + 1, random_state=0
    ),
}


def paper_knn(rows: Floats) -> Any:
    """The kNN paper does not give its k. Its training accuracy, near 80 %, rules out 1."""
    return KNeighborsClassifier(min(5, len(rows)))


def fit_and_predict(recipe: Recipe, train: Floats, truth: Ints, test: Floats, count: int) -> Floats:
    """The probabilities of all `count` classes: 0 or 1 from a classifier that gives only labels."""
    present, renumbered = np.unique(truth, return_inverse=True)
    nothing_to_learn = len(present) == 1 or not np.ptp(train, axis=0).any()
    classifier = (DummyClassifier() if nothing_to_learn else recipe(train)).fit(train, renumbered)
    columns = np.eye(count)[present]
    probabilities: Floats = (
        classifier.predict_proba(test) @ columns
        if hasattr(classifier, "predict_proba")
        else columns[classifier.predict(test)]
    )
    return probabilities
