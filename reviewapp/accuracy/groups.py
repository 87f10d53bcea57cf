"""The sets of cases that the dashboard counts, and the groups that it compares."""

from collections.abc import Callable

import numpy as np

from models.evaluation.hybrid import UNASSESSABLE_CODE
from pipeline.types import Bools
from reviewapp.accuracy.table import Table
from reviewapp.review.models import REASONS
from reviewapp.studies.models import Participant, ReadingMode

AGE_GROUPS = {
    "Under 18": (0, 18),
    "18 to 39": (18, 40),
    "40 to 64": (40, 65),
    "65 and over": (65, 999),
}
NOT_KNOWN = "Not known"
MOST_PERIODS = 14

Groups = dict[str, Bools]


def tallies(table: Table) -> Groups:
    """By the names that the page gives them."""
    return {
        "Waiting for an expert": table.waiting,
        "Reviewed, unsigned": table.reviewed & ~table.signed,
        "Accepted, provisional": table.accepted & ~table.signed,
        "Signed": table.signed,
        "Withdrawn": table.withdrawn,
        "Cannot assess": table.reviewed & (table.outcomes.verdict == UNASSESSABLE_CODE),
        "Used to fit the model": table.outcomes.fitted & ~table.withdrawn,
        "Assisted verdicts": table.reviewed & table.mode.among(ReadingMode.ASSISTED),
        "Amended to agree": table.led,
    }


def by_reason(table: Table) -> Groups:
    return {name: table.waiting & table.reason.among(reason) for reason, name in REASONS.items()}


def by_period(table: Table) -> Groups:
    """By when the cases were first analysed, in the shortest periods of which there are few."""
    weeks = table.day - (table.day - np.datetime64("2001-01-01")) % np.timedelta64(7, "D")  # Monday
    if weeks[-1] - weeks[0] < np.timedelta64(MOST_PERIODS, "W"):
        return {f"Week of {week}": weeks == week for week in np.unique(weeks)}
    months = table.day.astype("datetime64[M]").astype(int)
    length = next((n for n in (1, 3) if months[-1] // n - months[0] // n < MOST_PERIODS), 12)
    name = {1: "{year}-{month:02}", 3: "{year} Q{quarter}", 12: "{year}"}[length]
    starts = months - months % length
    return {
        name.format(year=1970 + n // 12, month=n % 12 + 1, quarter=n % 12 // 3 + 1): starts == n
        for n in np.unique(starts)
    }


def by_version(table: Table) -> Groups:
    codes, firsts = np.unique(table.version.code, return_index=True)
    return {table.version.values[n]: table.version.code == n for n in codes[firsts.argsort()]}


def by_sex(table: Table) -> Groups:
    sexes = [*Participant.Sex.choices, ("", NOT_KNOWN)]
    return {str(name): table.sex.among(sex) for sex, name in sexes}


def by_age(table: Table) -> Groups:
    age = table.age
    known = {name: (low <= age) & (age < high) for name, (low, high) in AGE_GROUPS.items()}
    return known | {NOT_KNOWN: np.isnan(age)}


def by_mode(table: Table) -> Groups:
    return {str(name): table.mode.among(mode) for mode, name in ReadingMode.choices}


BREAKDOWNS: dict[str, tuple[str, Callable[[Table], Groups]]] = {
    "period": ("Period", by_period),
    "version": ("Model version", by_version),
    "sex": ("Sex", by_sex),
    "age": ("Age", by_age),
    "mode": ("Reading mode", by_mode),
}
