"""The kNN paper's ways to prepare features. Each learns from the training rows alone."""

from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from pipeline.types import Bools, Floats, Ints

WHISKER_IQRS = 1.5


@dataclass(frozen=True)
class Preparation:
    remove_outliers: bool = True
    most_correlated: int | None = None
    components: int | None = None

    def apply(self, train: Floats, truth: Ints, test: Floats) -> tuple[Floats, Ints, Floats]:
        """The training rows, their truth and the test rows. No test row is ever removed."""
        if self.remove_outliers:
            kept = _inside_whiskers(train, truth)
            train, truth = train[kept], truth[kept]
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        scaler = make_pipeline(imputer, MinMaxScaler())
        train, test = scaler.fit_transform(train), scaler.transform(test)
        if self.most_correlated:
            best = np.argsort(-_correlations(train, truth), kind="stable")[: self.most_correlated]
            train, test = train[:, best], test[:, best]
        if self.components and train.any():
            pca = PCA(min(self.components, *train.shape), svd_solver="full")
            train, test = pca.fit_transform(train), pca.transform(test)
        return train, truth, test


PLAIN = "scaled"
PREPARATIONS = {
    PLAIN: Preparation(remove_outliers=False),
    "all": Preparation(),
    "correlation-15": Preparation(most_correlated=15),
    "correlation-10": Preparation(most_correlated=10),
    "pca-15": Preparation(components=15),
    "pca-10": Preparation(components=10),
}


def _inside_whiskers(rows: Floats, truth: Ints) -> Bools:
    """The rows with no value outside its box plot, and all of a label that would have none left."""
    low, high = np.nanquantile(rows, [0.25, 0.75], axis=0)
    reach = np.where(high > low, WHISKER_IQRS * (high - low), np.inf)
    inside = ~((rows < low - reach) | (rows > high + reach)).any(axis=1)
    kept: Bools = inside | ~np.isin(truth, truth[inside])
    return kept


def _correlations(rows: Floats, truth: Ints) -> Floats:
    """Each column's strongest Pearson correlation with having one of the labels."""
    indicators = (truth[:, None] == np.unique(truth)).astype(float)
    covariances = (rows - rows.mean(axis=0)).T @ indicators / len(rows)
    spreads = np.outer(rows.std(axis=0), indicators.std(axis=0))
    strongest: Floats = np.abs(covariances / spreads.clip(1e-12)).max(axis=1)
    return strongest
