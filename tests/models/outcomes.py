"""Outcomes written out as groups of like cases, each of a different person."""

import numpy as np

from models.evaluation.hybrid import Outcomes

A, B = 0, 1


def cases(count, predicted, **columns):
    return Outcomes.of(np.zeros(count, int), predicted=predicted, **columns)


def accepted(count, predicted, **columns):
    return cases(count, predicted, confident=True, accepted=True, **columns)


def spot_checks(count, predicted, **columns):
    return cases(count, predicted, confident=True, **columns)


def together(*groups):
    columns = {name: np.concatenate([vars(g)[name] for g in groups]) for name in vars(groups[0])}
    return Outcomes(**columns | {"participant": np.arange(sum(map(len, groups)))})
