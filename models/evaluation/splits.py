"""Cross-validation folds that keep each participant on one side."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pipeline.types import Ints


class Fold(NamedTuple):
    """Row numbers. A list of folds is what scikit-learn takes as `cv`."""

    train: Ints
    test: Ints


def participant_folds(
    labels: ArrayLike, participants: ArrayLike, count: int = 10, seed: int = 0
) -> list[Fold]:
    """Test every row once, with each label's participants spread evenly over the folds.

    A participant counts under their commonest label. With `count` participants or fewer, each is
    left out in turn. The folds depend on the seed and the codes, not on the order of the rows.
    """
    codes, person = np.unique(np.asarray(participants), return_inverse=True)
    names, label = np.unique(np.asarray(labels), return_inverse=True)
    if len(codes) < 2:
        raise ValueError("holding a participant out takes at least two of them")
    tally = np.zeros((len(codes), len(names)), int)
    np.add.at(tally, (person, label), 1)
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    dealt = shuffled[np.argsort(tally.argmax(axis=1)[shuffled], kind="stable")]
    fold_of_row = (np.argsort(dealt) % count)[person]
    return [
        Fold(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in range(min(count, len(codes)))
    ]


def repeated_folds(
    labels: ArrayLike, participants: ArrayLike, count: int = 10, repeats: int = 10, seed: int = 0
) -> list[list[Fold]]:
    """One whole set of folds for each repeat, from consecutive seeds."""
    return [participant_folds(labels, participants, count, seed + n) for n in range(repeats)]
