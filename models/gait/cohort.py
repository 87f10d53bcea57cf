"""A folder of stride tables laid out like PhysioNet's gaitndd."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.gait.labels import LABELS
from pipeline.errors import InputError
from pipeline.gait.strides import Strides
from pipeline.gait.table import read_rows, table_strides
from pipeline.types import Floats, Ints

DESCRIPTION = "subject-description.txt"
PREFIXES = ("control", "park", "hunt", "als")  # In the order of LABELS.
RECORD = re.compile(rf"({'|'.join(PREFIXES)})\d+")
FIELDS = 8  # Record, group, age, height, weight, sex, speed, severity.
FEWEST_PEOPLE = 6
FEWEST_STRIDES = 20


@dataclass(frozen=True)
class Cohort:
    """One entry for each person. Ages and severities are NaN where they are missing."""

    walks: tuple[Strides, ...]
    labels: Ints
    ages: Floats
    severities: Floats


def read_cohort(folder: Path) -> Cohort:
    if not (folder / DESCRIPTION).is_file():
        raise InputError("bad_cohort", f"The folder has no {DESCRIPTION}, as gaitndd does.")
    # Read as words, not lines: in gaitndd, one person's line is broken in two.
    words = (folder / DESCRIPTION).read_text(encoding="utf-8-sig", errors="replace").split()
    people = {
        word: (PREFIXES.index(match[1]), words[at : at + FIELDS])
        for at, word in enumerate(words)
        if (match := RECORD.fullmatch(word))
    }
    for name, (_, fields) in people.items():
        if len(fields) < FIELDS or any(map(RECORD.fullmatch, fields[1:])):
            raise InputError(
                "bad_cohort", f"{name} has fewer than {FIELDS} values in {DESCRIPTION}."
            )
    labels = np.array([label for label, _ in people.values()], int)
    for label, count in zip(LABELS, np.bincount(labels, minlength=len(LABELS)), strict=True):
        if count < FEWEST_PEOPLE:
            raise InputError(
                "bad_cohort", f"Each class needs {FEWEST_PEOPLE} people, and {label} has {count}."
            )
    return Cohort(
        walks=tuple(_walk(folder / f"{name}.ts") for name in people),
        labels=labels,
        ages=np.array([_number(fields[2], name) for name, (_, fields) in people.items()]),
        severities=np.array([_number(fields[-1], name) for name, (_, fields) in people.items()]),
    )


def _walk(table: Path) -> Strides:
    if not table.is_file():
        raise InputError("bad_cohort", f"{DESCRIPTION} lists {table.name}, which is not there.")
    try:
        strides = table_strides(read_rows(table))
    except InputError as error:
        raise InputError(error.code, f"{table.name}: {error}") from error
    if len(strides) < FEWEST_STRIDES:
        raise InputError("bad_cohort", f"{table.name} has under {FEWEST_STRIDES} usable strides.")
    return strides


def _number(word: str, name: str) -> float:
    try:
        return np.nan if word.upper() == "MISSING" else float(word)
    except ValueError:
        raise InputError("bad_cohort", f"{name} has {word!r} where a number belongs.") from None
