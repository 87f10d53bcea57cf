"""How good held-out probabilities are, for any number of classes.

`truth` holds class numbers, and `probabilities` has a column for each class. A figure with nothing
to go on, such as the precision of a label that was never given, is None.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from pipeline.types import Bools, Floats, Ints


@dataclass(frozen=True)
class ClassScores:
    """One class against all the others."""

    sensitivity: float | None
    specificity: float | None
    precision: float | None
    npv: float | None
    f_score: float | None
    roc_area: float | None
    pr_area: float | None


@dataclass(frozen=True)
class Scores:
    confusion: list[list[int]]
    """A row for each true class, a column for each predicted one."""
    accuracy: float
    balanced_accuracy: float
    mcc: float | None
    kappa: float | None
    mae: float
    rmse: float
    rae: float | None
    rrse: float | None
    classes: list[ClassScores]


def score(truth: Ints, probabilities: Floats, baseline: Floats | None = None) -> Scores:
    """Every metric at once.

    As in Weka, the four errors compare the probabilities with the true class's 0s and 1s. The
    relative two divide by the error of `baseline`, which by default is the classes' shares.
    """
    size, count = probabilities.shape
    matrix = confusion(truth, probabilities.argmax(axis=1), count)
    actual, given, right = matrix.sum(axis=1), matrix.sum(axis=0), np.trace(matrix)
    ideal = np.eye(count)[truth]
    error = np.abs(probabilities - ideal)
    baseline_error = np.abs((actual / size if baseline is None else baseline) - ideal)
    beyond_chance = right * size - actual @ given
    spread = float(size**2 - actual @ actual) * float(size**2 - given @ given)
    return Scores(
        confusion=matrix.tolist(),
        accuracy=float(right / size),
        balanced_accuracy=balanced_accuracy(truth, probabilities.argmax(axis=1)),
        mcc=_ratio(beyond_chance, np.sqrt(spread)),
        kappa=_ratio(beyond_chance, size**2 - actual @ given),
        mae=float(error.mean()),
        rmse=float(np.sqrt((error**2).mean())),
        rae=_ratio(error.sum(), baseline_error.sum()),
        rrse=_ratio(np.sqrt((error**2).sum()), np.sqrt((baseline_error**2).sum())),
        classes=[_class_scores(matrix, n, truth == n, probabilities[:, n]) for n in range(count)],
    )


def confusion(truth: Ints, predicted: Ints, count: int) -> Ints:
    return np.bincount(truth * count + predicted, minlength=count**2).reshape(count, count)


def balanced_accuracy(truth: Ints, predicted: Ints) -> float:
    """The mean sensitivity of the classes that occur."""
    return float(np.mean([(predicted[truth == n] == n).mean() for n in np.unique(truth)]))


def top_accuracy(truth: Ints, probabilities: Floats, top: int) -> float:
    """Balanced accuracy, where any of the `top` likeliest classes counts as right."""
    likeliest = np.argsort(-probabilities, axis=1, kind="stable")[:, :top]
    return balanced_accuracy(truth, np.where((likeliest == truth[:, None]).any(axis=1), truth, -1))


def roc_area(positive: Bools, scores: Floats) -> float | None:
    """The chance that a positive outscores a negative, with a tie as half."""
    positives, negatives = int(positive.sum()), int((~positive).sum())
    wins = rankdata(scores)[positive].sum() - positives * (positives + 1) / 2
    return _ratio(wins, positives * negatives)


def pr_area(positive: Bools, scores: Floats) -> float | None:
    """Average precision: the area under the precision-recall curve's steps."""
    hits, misses = counts_above(positive, scores)
    return _ratio((np.diff(hits, prepend=0) * hits / (hits + misses)).sum(), hits[-1])


def counts_above(positive: Bools, scores: Floats) -> tuple[Ints, Ints]:
    """The true and the false positives at each distinct score, highest first: both curves."""
    step = np.unique(-scores, return_inverse=True)[1]
    hits = np.bincount(step[positive], minlength=step.max() + 1).cumsum()
    return hits, np.bincount(step).cumsum() - hits


def mean_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return _ratio(sum(known), len(known))


def _class_scores(matrix: Ints, n: int, positive: Bools, scores: Floats) -> ClassScores:
    hits, actual, given, size = matrix[n, n], matrix[n].sum(), matrix[:, n].sum(), matrix.sum()
    rejections = size - actual - given + hits
    return ClassScores(
        sensitivity=_ratio(hits, actual),
        specificity=_ratio(rejections, size - actual),
        precision=_ratio(hits, given),
        npv=_ratio(rejections, size - given),
        f_score=_ratio(2 * hits, actual + given),
        roc_area=roc_area(positive, scores),
        pr_area=pr_area(positive, scores),
    )


def _ratio(part: float | np.number, whole: float | np.number) -> float | None:
    return float(part / whole) if whole else None
