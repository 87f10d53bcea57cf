"""The rows that are compared on: features, labels and people, with nothing that leaks the label."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from models.evaluation.metrics import balanced_accuracy
from pipeline.errors import InputError
from pipeline.tables.categories import category
from pipeline.tables.table import Table, read_table
from pipeline.types import Floats, Ints
from pipeline.voice.praat import REPORT_LINES

SAKAR_LAYOUTS = (("id", *REPORT_LINES, "UPDRS", "class"), ("id", *REPORT_LINES, "class"))
MAX_LABELS = MAX_CATEGORIES = 12
LARGEST_VALUE = 1e30
GIVEAWAY_ACCURACY = 0.99
NEGATIVE = re.compile(
    r"0|-1|n|false|absent|benign|unaffected|neg(ative)?|(hc|ctl|ctrl|control|normal)s?"
    r"|healthy.*|no[nt]?\b.*"
)
RECORDING_NUMBER = re.compile(r"[-_. ](take|rec|trial|rep)?\d+(\.[a-z]\w{1,3})?$")

GIVES_AWAY = "it gives the label away"


@dataclass(frozen=True)
class Dataset:
    features: tuple[str, ...]
    rows: Floats
    """NaN where a value is missing."""
    labels: tuple[str, ...]
    """Of two, the second is the positive one."""
    truth: Ints
    people: Ints
    left_out: dict[str, str]
    """The reason, for each column that is not used."""
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        columns: Mapping[str, Floats | None],
        labels: Sequence[str],
        people: Sequence[str],
        notes: Sequence[str] = (),
        *,
        may_leak: bool = True,
        positive: str = "",
    ) -> Self:
        """A column of categories holds an indicator for each, and one of free text is None."""
        names = sorted(set(labels), key=lambda n: (n == positive, not NEGATIVE.fullmatch(n), n))
        if positive and positive not in names:
            raise InputError("labels", f"No row has the label {positive!r}.")
        _check_labels(names, labels, people)
        truth = np.array([names.index(label) for label in labels])
        reasons = {
            name: _objection(values, truth if may_leak else None)
            for name, values in columns.items()
        }
        used = {n: values for n, values in columns.items() if values is not None and not reasons[n]}
        left_out = {name: reason for name, reason in reasons.items() if reason}
        if not used:
            why = "".join(f" {name!r}: {reason}." for name, reason in list(left_out.items())[:3])
            raise InputError("no_features", f"No column is left to learn from.{why}")
        rows = np.column_stack(list(used.values()))
        person = np.unique(people, return_inverse=True)[1]
        return cls(tuple(used), rows, tuple(names), truth, person, left_out, tuple(notes))

    @classmethod
    def of_records(cls, records: Sequence[tuple[str, str, Mapping[str, float | None]]]) -> Self:
        """From each row's person, label and measures. What a recording gave cannot be a leak."""
        names = dict.fromkeys(name for _, _, measures in records for name in measures)
        columns = {n: np.array([row.get(n) for _, _, row in records], float) for n in names}
        labels, people = [label for _, label, _ in records], [who for who, _, _ in records]
        return cls.of(columns, labels, people, may_leak=False)


def read_dataset(
    path: Path, label: str, group: str, ignore: Sequence[str] = (), positive: str = ""
) -> Dataset:
    table = read_table(path, (label, group), SAKAR_LAYOUTS)
    label, group = table.name(label), table.name(group)
    if label == group:
        raise InputError("same_column", "The label and the group must be different columns.")
    labels, people = _categories(table, label), _categories(table, group)
    kept = [row for row, value in enumerate(labels) if value]
    notes = []
    if unlabelled := len(labels) - len(kept):
        notes.append(f"Rows with no label are left out: {unlabelled}.")
    for row in kept:
        if not people[row]:
            message = f"Line {table.lines[row]} has no {group!r}, so it cannot be held out."
            raise InputError("no_person", message)
    labels, people = [labels[row] for row in kept], [people[row] for row in kept]
    if stems := _people_behind_recordings(people, labels):
        code, stem = next(pair for pair in zip(people, stems, strict=True) if len(set(pair)) == 2)
        notes.append(f"{group!r} names recordings: {code!r} is taken as person {stem!r}.")
        people = stems

    skipped = {label, group, *map(table.name, ignore)}
    columns = {name: _feature(table, name, kept) for name in table.columns if name not in skipped}
    return Dataset.of(columns, labels, people, notes, positive=category(positive))


def _categories(table: Table, name: str) -> list[str]:
    return list(map(category, table.columns[name]))


def _feature(table: Table, name: str, kept: list[int]) -> Floats | None:
    if (numbers := table.numbers(name)) is not None:
        return np.array(numbers)[kept]
    values = np.array(_categories(table, name))[kept]
    categories = np.unique(values[values != ""])
    if len(categories) > min(MAX_CATEGORIES, len(values) / 2):
        return None
    indicators = values[:, None] == (categories[1:] if len(categories) == 2 else categories)
    return np.where((values == "")[:, None], np.nan, indicators)


def _people_behind_recordings(codes: Sequence[str], labels: Sequence[str]) -> list[str] | None:
    """In Little's table `S01_1` and `S01_2` are one person, but `PD_1` and `PD_2` are two."""
    stems = [RECORDING_NUMBER.sub("", code) for code in codes]
    labelled = set(zip(stems, labels, strict=True))
    one_code_a_row = len(set(codes)) > 0.9 * len(codes)
    like_people = len(set(codes)) > len(labelled) == len(set(stems)) >= 3 * len(set(labels))
    return stems if one_code_a_row and like_people else None


def _check_labels(names: Sequence[str], labels: Sequence[str], people: Sequence[str]) -> None:
    if not 2 <= len(names) <= MAX_LABELS:
        message = f"A comparison takes 2 to {MAX_LABELS} different labels, not {len(names)}."
        raise InputError("labels", message)
    for name in names:
        if len({p for p, label in zip(people, labels, strict=True) if label == name}) < 2:
            message = f"Only one person has the label {name!r}, so nobody with it can be held out."
            raise InputError("too_few", message)


def _objection(values: Floats | None, truth: Ints | None) -> str | None:
    if values is None:
        return "it is text"
    if np.isnan(values).all():
        return "it is empty"
    if np.nanmax(np.abs(values)) > LARGEST_VALUE:
        return "its numbers are too large"
    if truth is not None and _gives_away(values.reshape(len(truth), -1), truth):
        return GIVES_AWAY
    return "it never varies" if np.all(np.nanmin(values, 0) == np.nanmax(values, 0)) else None


def _gives_away(columns: Floats, truth: Ints) -> bool:
    """Whether one range of values for each label, or the categories, tell nearly every label."""
    # Ranks put a missing value above all others: being missing can give the label away too.
    ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in columns.T])
    leaves = max(int(truth.max()) + 1, columns.shape[1]) + int(np.isnan(columns).any())
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, class_weight="balanced", random_state=0)
    return balanced_accuracy(truth, tree.fit(ranks, truth).predict(ranks)) >= GIVEAWAY_ACCURACY
