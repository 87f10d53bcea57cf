"""The recipes for the tic detector and for the classifier on top of it."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from models.estimators.forest import Forest
from models.estimators.linear import Logistic
from models.tics.model import LABELS, Classifier, Detector
from models.tics.scores import Scores
from pipeline.tics.features import FEATURES
from pipeline.types import Bools, Floats

TREES, LEAVES_PER_TREE = 60, 400
RANGE_QUANTILE = 0.99


def fit_detector(features: Floats, is_tic: Bools, seed: int, per_tree: float = 0.5) -> Detector:
    """`per_tree` is the share of the seconds that each tree draws, or their number."""
    forest = RandomForestClassifier(
        TREES,
        max_leaf_nodes=LEAVES_PER_TREE,
        min_samples_leaf=3,
        max_samples=per_tree,
        random_state=seed,
        n_jobs=-1,
    )
    return Detector(FEATURES, Forest.export(forest.fit(features, is_tic)), features.max(axis=0))


def fit_classifier(
    scores: Sequence[Scores], labels: Sequence[str], weights: Floats | None = None
) -> Classifier:
    """The scores must come from a detector that was not fitted on these people."""
    truth = np.array([LABELS.index(label) for label in labels])
    rate, proportion, longest_s = np.array(
        [(s.clusters_per_min, s.tic_proportion, s.longest_tic_s) for s in scores]
    ).T
    regression = LogisticRegression(class_weight="balanced").fit(rate[:, None], truth, weights)
    given = regression.predict(rate[:, None])
    return Classifier(
        Logistic.export(regression),
        {label: _upper_end(proportion[given == index]) for index, label in enumerate(LABELS)},
        _upper_end(longest_s[truth == 1]),
    )


def _upper_end(values: Floats) -> float:
    return float(np.quantile(values, RANGE_QUANTILE)) if len(values) else 0.0
