"""A random forest."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pipeline.types import Floats, Ints

ROWS_AT_ONCE = 2048
MOST_TREES, MOST_LEVELS = 300, 200


@dataclass(frozen=True)
class Forest:
    """All trees' nodes in one table. A leaf is its own child, and other children come later."""

    roots: Ints
    children: Ints
    feature: Ints
    threshold: Floats
    shares: Floats
    """Nodes by classes."""
    feature_count: int

    def __post_init__(self) -> None:
        if (self.roots.ndim, self.feature.ndim, self.shares.ndim) != (1, 1, 2):
            raise ValueError("the forest's arrays do not match")
        nodes = np.arange(len(self.feature))
        if (self.children.shape, self.threshold.shape) != ((len(nodes), 2), nodes.shape):
            raise ValueError("the forest's arrays do not match")
        for name, values, stop in (
            ("root", self.roots, len(nodes)),
            ("child", self.children, len(nodes)),
            ("feature", self.feature, self.feature_count),
        ):
            if values.dtype.kind != "i" or not 0 <= values.min() <= values.max() < stop:
                raise ValueError(f"a {name} is out of range")
        if (self.children < nodes[:, None]).any():
            raise ValueError("a tree has a loop")
        if len(self.shares) != len(nodes) or not ((self.shares >= 0) & (self.shares <= 1)).all():
            raise ValueError("a node's class shares are not probabilities")
        if len(self.roots) > MOST_TREES or not self._ends_within(MOST_LEVELS):
            raise ValueError("the forest is too large to predict with")

    def _ends_within(self, levels: int) -> bool:
        nodes = self.roots
        for _ in range(levels):
            children = self.children[nodes]
            if not len(nodes := np.unique(children[children != nodes[:, None]])):
                return True
        return False

    @classmethod
    def export(cls, forest: Any) -> Self:
        """Take a fitted `RandomForestClassifier`."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs))
        return cls(
            roots.astype(np.int32),
            np.concatenate(children).astype(np.int32),
            np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int16),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate([tree.value[:, 0] for tree in trees]).astype(np.float32),
            forest.n_features_in_,
        )

    def probabilities(self, rows: Floats) -> Floats:
        """Rows by classes."""
        batches = np.array_split(rows.astype(np.float32), len(rows) // ROWS_AT_ONCE + 1)
        return np.concatenate([self.shares[self._leaves(rows)].mean(axis=1) for rows in batches])

    def _leaves(self, rows: Floats) -> Ints:
        """Walk every row down every tree at once, a level at a time."""
        nodes = np.tile(self.roots, (len(rows), 1))
        while True:
            values = np.take_along_axis(rows, self.feature[nodes], axis=1)
            following = self.children[nodes, (values > self.threshold[nodes]).astype(np.int8)]
            if np.array_equal(following, nodes):
                return nodes
            nodes = following
