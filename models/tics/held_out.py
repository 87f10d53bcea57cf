"""What is reported of a retrained tic model beyond its diagnoses: F1, and the paper's table."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.stats import spearmanr

from models.learning import figures, regression
from models.learning.examples import FOLDS
from models.tics.model import LABELS
from models.tics.scores import SCORE_TITLES, TIC_THRESHOLD
from pipeline.types import Floats, Ints

if TYPE_CHECKING:
    from models.tics.learner import TicLearner

FEWEST_COUNTED = 5

Detect = Callable[[int], Floats]
"""Gives a row's tic probabilities."""


def seconds(learner: TicLearner, candidate: Detect, current: Detect) -> dict[str, Any] | None:
    """The candidate on all checked seconds, and both detectors on people new to both."""

    def tally(rows: Sequence[int], probability: Detect) -> Floats:
        """For each row: hits, seconds called a tic, seconds with one, and all seconds."""
        tallies = []
        for row in rows:
            marked = learner.inputs[row].marked
            called = probability(row)[marked.checked] >= TIC_THRESHOLD
            tic = marked.tic[marked.checked]
            tallies.append([(called & tic).sum(), called.sum(), tic.sum(), len(tic)])
        return np.array(tallies, float).reshape(-1, 4)

    def summary(rows: Sequence[int], tallies: Floats) -> dict[str, Any]:
        hits, called, tic, total = tallies.sum(axis=0).tolist()
        return {
            "people": len(set(learner.people[list(rows)])),
            "seconds": int(total),
            "tic_seconds": int(tic),
            "f1": figures.resampled([learner.examples[row] for row in rows], tallies, _f1),
            "precision": hits / called if called else None,
            "recall": hits / tic,
        }

    rows = [row for row, each in enumerate(learner.inputs) if each.marked.checked.any()]
    if not (everyone := tally(rows, candidate))[:, 2].any():
        return None
    found = {"everyone": summary(rows, everyone)}
    fair = [row for row in rows if not learner.examples[row].known_to_current]
    examples, ours = [learner.examples[row] for row in fair], tally(fair, candidate)
    if len({e.group for e, tic in zip(examples, ours[:, 2], strict=True) if tic}) < 2:
        return found
    theirs = tally(fair, current)
    both = np.stack([ours, theirs], axis=1)
    return found | {
        "candidate": summary(fair, ours),
        "current": summary(fair, theirs),
        "gain": figures.resampled(examples, both, lambda sums: _f1(sums[:, 0]) - _f1(sums[:, 1])),
    }


def five_scores(learner: TicLearner) -> dict[str, Any]:
    """Each score alone and all together, as in Schappert et al.'s table S1."""
    alone = dict(zip(SCORE_TITLES, np.eye(len(SCORE_TITLES), dtype=bool), strict=True))
    column_sets = alone | {"together": np.ones(len(alone), bool)}
    table: dict[str, dict[str, Any]] = {key: {"correlation": None} for key in column_sets}
    if learner.learned:
        rows = learner.labelled(frozenset())
        examples = [learner.examples[row] for row in rows]
        for key, given in zip(table, _classified(learner, list(column_sets.values())), strict=True):
            found = figures.diagnosis(examples, LABELS, given[rows]) or {}
            table[key] |= {name: found[name] for name in ("auroc", "balanced_accuracy")}

    rates = {
        row: each.marked.tics_per_min
        for row, each in enumerate(learner.inputs)
        if each.sound and each.marked.tics_per_min is not None
    }
    if len(rates) >= FEWEST_COUNTED and len(set(rates.values())) > 1:
        for key, values in zip(alone, _matrix(learner, np.array(list(rates))).T, strict=True):
            if np.ptp(values):
                table[key]["correlation"] = float(spearmanr(values, list(rates.values())).statistic)
    return {"scores": table, "counted": len(rates)}


def _classified(learner: TicLearner, column_sets: Sequence[Any]) -> Floats:
    """Held-out probabilities: column sets by rows by labels."""
    given = np.zeros((len(column_sets), len(learner.truth), len(LABELS)))
    for fold in range(FOLDS):
        left_out = frozenset({fold})
        train = learner.labelled(left_out)
        test = np.flatnonzero((learner.truth >= 0) & (learner.fold == fold))
        values, unseen = _matrix(learner, train, left_out), _matrix(learner, test)
        weights = learner.training_weights(train)
        rows = regression.Rows(values, learner.truth[train], weights, learner.fold[train])
        for its, columns in zip(given, column_sets, strict=True):
            its[test] = regression.fit(rows, len(LABELS), columns, c=1).probabilities(unseen)
    return given


def _matrix(learner: TicLearner, rows: Ints, left_out: frozenset[int] = frozenset()) -> Floats:
    values = [astuple(scores) for scores in learner.scores(rows, left_out)]
    return np.array(values, float).reshape(-1, len(SCORE_TITLES))


def _f1(sums: Floats) -> Floats:
    f1: Floats = 2 * sums[:, 0] / (sums[:, 1] + sums[:, 2])
    return f1
