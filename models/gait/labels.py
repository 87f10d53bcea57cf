"""The classes, and the scale on which each disease's severity is given."""

from typing import NamedTuple

LABELS = ("control", "parkinson", "huntington", "als")
CONTROL = 0


class Scale(NamedTuple):
    name: str
    lowest: float
    highest: float


SCALES = {
    "parkinson": Scale("Hoehn & Yahr stage", 1, 5),
    "huntington": Scale("Total functional capacity", 0, 13),
    "als": Scale("Months since diagnosis", 0, 600),
}
