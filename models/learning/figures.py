"""Held-out figures, as JSON values. None of them is any one person's."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from models.evaluation.intervals import mean_of, share_of
from models.learning.examples import Example, people_by_label
from pipeline.types import Floats, Ints

CONFIDENT = 0.9
RESAMPLES = 1000


def cohort(examples: Sequence[Example], labels: Sequence[str]) -> list[dict[str, Any]]:
    people = people_by_label(examples)
    rows = []
    for label in filter(people.get, labels):
        its = [example for example in examples if example.label == label]
        ages = {example.person: example.age for example in its if example.age is not None}
        # The mean age of one or two people is as good as theirs.
        age = fmean(ages.values()) if len(ages) > 2 else None
        rows.append({"label": label, "people": people[label], "recordings": len(its), "age": age})
    return rows


def diagnosis(
    examples: Sequence[Example], labels: Sequence[str], probabilities: Floats
) -> dict[str, Any] | None:
    """How well the probabilities tell the examples' labels, if those are two or more."""
    truth, weights = _truth(examples, labels)
    if len(present := np.unique(truth)) < 2:
        return None
    right = probabilities.argmax(axis=1) == truth
    people = np.unique([example.person for example in examples], return_inverse=True)[1]
    recalls = {
        labels[n]: recall
        for n in present
        if (recall := share_of(right[truth == n], people[truth == n], weights[truth == n]))
    }
    confident = probabilities.max(axis=1) >= CONFIDENT
    return {
        "people": len(set(people)),
        "balanced_accuracy": asdict(mean_of(list(recalls.values()))),
        "auroc": fmean(
            roc_auc_score(truth == n, probabilities[:, n], sample_weight=weights) for n in present
        ),
        "recall": {label: recall.value for label, recall in recalls.items()},
        "confident_share": _share(confident, weights),
        "confident_accuracy": _share(right, weights * confident),
    }


def accuracy_gain(
    examples: Sequence[Example], labels: Sequence[str], candidate: Floats, current: Floats
) -> dict[str, float]:
    truth, weights = _truth(examples, labels)
    of_label = weights[:, None] * (truth[:, None] == np.unique(truth))
    won = (candidate.argmax(axis=1) == truth).astype(int) - (current.argmax(axis=1) == truth)
    tallies = np.stack([of_label * won[:, None], of_label], axis=1)
    return resampled(examples, tallies, lambda sums: np.mean(sums[:, 0] / sums[:, 1], axis=1))


def resampled(
    examples: Sequence[Example], tallies: Floats, figure: Callable[[Floats], Floats]
) -> dict[str, float]:
    """A figure of the examples' summed tallies, with a 95 % Bayesian bootstrap over the groups.

    `figure` gets a stack of sums. No group's weight is ever zero, so no resample lacks a label.
    """
    names, group = np.unique([example.group for example in examples], return_inverse=True)
    draws = np.random.default_rng(0).exponential(size=(RESAMPLES, len(names)))
    low, high = np.quantile(figure(np.tensordot(draws[:, group], tallies, 1)), [0.025, 0.975])
    value = figure(tallies.sum(axis=0, keepdims=True))[0]
    return {"value": float(value), "low": float(low), "high": float(high)}


def _truth(examples: Sequence[Example], labels: Sequence[str]) -> tuple[Ints, Floats]:
    truth = np.array([labels.index(example.label) for example in examples], int)
    return truth, np.array([example.weight for example in examples])


def _share(flags: Any, weights: Floats) -> float | None:
    return float(np.average(flags, weights=weights)) if weights.sum() else None
