"""What a study offers to learn from, and how it is split and weighted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.evaluation.intervals import effective_people
from models.evaluation.splits import participant_folds
from pipeline.annotations.marks import Mark
from pipeline.types import Floats, Ints

FOLDS = 5
FEWEST_PEOPLE = 10
"""Of each label."""
FEWEST_FOLDS = 3
"""That a label must reach, since up to two are left out at once."""


@dataclass(frozen=True)
class Example:
    """One recording. Its label is a reference diagnosis or the experts' decision, if it has one."""

    person: str
    label: str | None = None
    pair: str = ""
    weight: float = 1.0
    """How many recordings it stands for, given how it came to have a label."""
    age: float | None = None
    known_to_current: bool = False
    """Whether the model in use was fitted on this person."""
    marks: tuple[tuple[Mark, ...], ...] = ()
    """Those of each expert who annotated it."""

    @property
    def group(self) -> str:
        """Who is held out together."""
        return f"pair {self.pair}" if self.pair else f"person {self.person}"


Measured = tuple[Example, Path]
"""An example with its stored measurement."""


def deal(examples: Sequence[Example], marked: Sequence[bool], seed: int) -> Ints:
    """Each example's fold. The `marked` groups are spread evenly, and then each mix of labels."""
    labels, with_marks = defaultdict(set), set()
    for example, is_marked in zip(examples, marked, strict=True):
        labels[example.group].add(example.label or "")
        if is_marked:
            with_marks.add(example.group)
    groups = [example.group for example in examples]
    strata = [f"{group in with_marks} {sorted(labels[group])}" for group in groups]
    fold = np.zeros(len(examples), int)
    if len(labels) > 1:
        for number, each in enumerate(participant_folds(strata, groups, FOLDS, seed)):
            fold[each.test] = number
    return fold


def people_by_label(examples: Iterable[Example]) -> Counter[str]:
    return Counter(label for _, label in {(e.person, e.label) for e in examples} if label)


def label_needs(
    examples: Sequence[Example], fold: Ints, names: Mapping[str, str]
) -> dict[str, str]:
    """What is lacking for each label that cannot be learned yet, the nearest to enough first."""
    people, needs = people_by_label(examples), {}
    for label in sorted(names, key=lambda label: -people[label]):
        folds = {f for example, f in zip(examples, fold, strict=True) if example.label == label}
        if people[label] < FEWEST_PEOPLE:
            needs[label] = f"{more(FEWEST_PEOPLE - people[label])} labelled {names[label]}"
        elif len(folds) < FEWEST_FOLDS:
            needs[label] = f"people labelled {names[label]} in more separate matched pairs"
    return needs


def more(count: int, one: str = "person", many: str = "people") -> str:
    return f"{count} more {one if count == 1 else many}"


def balanced(truth: Ints, weights: Floats, people: Ints) -> Floats:
    """Weights under which each label counts the same.

    They sum to the number of people that they are worth (Kish), so that neither repeated
    recordings nor heavy spot checks pass for more evidence against a penalty.
    """
    even: Floats = weights / np.bincount(truth, weights)[truth]
    return even * (effective_people(people, even) / float(even.sum()))
