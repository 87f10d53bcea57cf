"""The classes, and the scale on which each disease's severity is given."""

from models.results import Scale

LABELS = ("control", "parkinson", "huntington", "als")
CONTROL = 0

SCALES = {
    "parkinson": Scale("Hoehn & Yahr stage", 1, 5),
    "huntington": Scale("Total functional capacity", 0, 13),
    "als": Scale("Months since diagnosis", 0, 600),
}
