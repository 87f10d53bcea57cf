"""What the driver needs of an assessment's recipe."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from models.learning.examples import Example, balanced, deal, label_needs
from pipeline.archive import File
from pipeline.types import Bools, Floats, Ints


class Learner[Model, Inputs](ABC):
    """Fits models on a study's examples, less any of the folds. Rows number the examples."""

    method: str
    """For the card: what the model does, and its limits."""
    recipe: dict[str, str]

    def __init__(
        self,
        examples: Sequence[Example],
        inputs: Sequence[Inputs],
        names: Mapping[str, str],
        base: Model,
        seed: int,
    ) -> None:
        """`base` lends whatever is not retrained. It must not have seen any of these people."""
        self.inputs, self.names, self.base, self.seed = inputs, names, base, seed
        self.examples = [
            example if self.is_classifiable(each) else replace(example, label=None)
            for example, each in zip(examples, inputs, strict=True)
        ]
        self.fold = deal(self.examples, [self.is_marked(each) for each in inputs], seed)
        self.needs = label_needs(self.examples, self.fold, names)
        enough = [label for label in self.labels if label not in self.needs]
        self.learned = enough if len(enough) > 1 else []
        numbers = {label: self.labels.index(label) for label in self.learned or self.labels}
        self.truth = np.array([numbers.get(e.label or "", -1) for e in self.examples], int)
        """Numbers in `labels`, and -1 where there is none to learn or to judge by."""
        self.weights = np.array([example.weight for example in examples], float)
        self.people = np.unique([example.person for example in examples], return_inverse=True)[1]

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]:
        """In the order of the model's probabilities."""

    @staticmethod
    @abstractmethod
    def read(example: Example, measurement: File) -> Inputs:
        """The little of a measurement that learning needs."""

    @abstractmethod
    def is_classifiable(self, inputs: Inputs) -> bool:
        """Whether the recording is sound enough for its label to teach anything."""

    def is_marked(self, inputs: Inputs) -> bool:
        return False

    @abstractmethod
    def fit(self, left_out: frozenset[int]) -> Model:
        """A model that owes nothing to these folds."""

    @abstractmethod
    def probabilities(self, model: Model, rows: Ints) -> Floats:
        """Rows by `labels`."""

    def refusal(self) -> str | None:
        """How much more is needed, if nothing can be learned."""
        return None if self.learned else f"It takes {self.label_shortfall()}."

    def label_shortfall(self) -> str:
        """The shortest way to two labels."""
        wanted = 2 - (len(self.labels) - len(self.needs))
        return " and ".join(list(self.needs.values())[:wanted])

    def fitted_rows(self) -> Bools:
        return self.truth >= 0

    def notes(self) -> list[str]:
        """What a reader must know of the parts that were not retrained."""
        return []

    def further_figures(self, current: Model, finished: Model | None = None) -> dict[str, Any]:
        """Of the folds' models or, if there is one, of a model that was finished elsewhere."""
        return {}

    def labelled(self, left_out: frozenset[int]) -> Ints:
        return np.flatnonzero((self.truth >= 0) & ~np.isin(self.fold, list(left_out)))

    def training_weights(self, rows: Ints) -> Floats:
        return balanced(self.truth[rows], self.weights[rows], self.people[rows])
