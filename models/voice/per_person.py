"""Sakar et al.'s own remedy for noisy rows: classify each person's means and SDs."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from pipeline.types import Floats, Ints

HEADLINE = "linear SVM"
CANDIDATES = {
    HEADLINE: SVC(kernel="linear"),
    "logistic regression": LogisticRegression(),
    "nearest neighbour": KNeighborsClassifier(1),
}


def per_person_accuracies(rows: Floats, truth: Ints, people: Ints) -> dict[str, float]:
    """Each candidate's accuracy, with each person left out in turn."""
    members = [people == person for person in np.unique(people)]
    summaries = np.array([np.append(rows[m].mean(axis=0), rows[m].std(axis=0)) for m in members])
    labels = np.array([truth[member][0] for member in members])
    accuracies = {}
    for name, classifier in CANDIDATES.items():
        recipe = make_pipeline(StandardScaler(), classifier)
        given = cross_val_predict(recipe, summaries, labels, cv=LeaveOneOut())
        accuracies[name] = float(np.mean(given == labels))
    return accuracies
