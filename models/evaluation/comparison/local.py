"""Weka's classifiers that are built on neighbourhoods, which scikit-learn lacks."""

from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from models.regression import logistic_regression
from pipeline.types import Floats, Ints

MOST_NEIGHBOURS = 500


class ClassClusters:
    """Each class as a mixture of Gaussians, placed by k-means."""

    def __init__(self, rows: Floats, truth: Ints, each: int, variance_floor: float) -> None:
        cluster = truth * each
        for label in np.unique(truth):
            members = rows[truth == label]
            means = KMeans(min(each, len(members)), n_init=1, random_state=0)
            cluster[truth == label] += means.fit_predict(members)
        self.gaussians = GaussianNB().fit(rows, cluster)
        self.gaussians.var_ = self.gaussians.var_.clip(variance_floor)
        self.labels = self.gaussians.classes_ // each

    def memberships(self, rows: Floats) -> Floats:
        memberships: Floats = softmax(self.gaussians.predict_joint_log_proba(rows), axis=1)
        return memberships


class OneStepHMM:
    """A row is a sequence of one step, so a class's hidden states are just a mixture."""

    def fit(self, rows: Floats, truth: Ints) -> Self:
        self.states = ClassClusters(rows, truth, each=6, variance_floor=1e-3)
        return self

    def predict_proba(self, rows: Floats) -> Floats:
        labels = self.states.labels
        probabilities: Floats = self.states.memberships(rows) @ np.eye(labels.max() + 1)[labels]
        return probabilities


class RBFNetwork:
    """Logistic regression on a row's membership of two Gaussians for each class."""

    def fit(self, rows: Floats, truth: Ints) -> Self:
        self.scaler = StandardScaler().fit(rows)
        self.basis = ClassClusters(self.scaler.transform(rows), truth, each=2, variance_floor=0.01)
        self.output = logistic_regression(c=1e4).fit(self._hidden(rows), truth)
        return self

    def predict_proba(self, rows: Floats) -> Floats:
        probabilities: Floats = self.output.predict_proba(self._hidden(rows))
        return probabilities

    def _hidden(self, rows: Floats) -> Floats:
        return self.basis.memberships(self.scaler.transform(rows))


class LocallyWeighted:
    """A decision stump for each row asked about, fitted with more weight on its nearer rows."""

    def fit(self, rows: Floats, truth: Ints) -> Self:
        self.rows, self.truth = rows, truth
        self.neighbours = NearestNeighbors(n_neighbors=min(MOST_NEIGHBOURS, len(rows))).fit(rows)
        return self

    def predict_proba(self, rows: Floats) -> Floats:
        probabilities = np.zeros((len(rows), self.truth.max() + 1))
        stump = DecisionTreeClassifier(criterion="entropy", max_depth=1, random_state=0)
        for row, (distances, near) in enumerate(
            zip(*self.neighbours.kneighbors(rows), strict=True)
        ):
            weights = 1.0001 - distances / max(distances[-1], 1e-12)
            stump.fit(self.rows[near], self.truth[near], weights)
            probabilities[row, stump.classes_] = stump.predict_proba(rows[[row]])[0]
        return probabilities
