"""Dates as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
YEARS = range(1900, 2100)
SPREADSHEET_EPOCH = date(1899, 12, 30)
SPREADSHEET_DAYS = range(20_000, 70_000)  # 1954 to 2091.

# In English, German, French and Spanish. Any three or more of a name's first letters will do.
_MONTHS = (
    "january januar janvier enero",
    "february februar fevrier febrero",
    "march marz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august aout agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember decembre diciembre",
)
_TIME = re.compile(
    r"(?:t|,? |, at |:)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[-+][\d:]+)?$"
)
_ORNAMENTS = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b"
)


def readings(cell: str) -> dict[str, date]:
    """The date that the cell means in each order that it fits. An ISO date fits them all."""
    plain = unicodedata.normalize("NFKD", cell[:80]).casefold()
    text = _TIME.sub("", "".join(c for c in plain if not unicodedata.combining(c)))
    if re.fullmatch(r"\d{5}([.,]\d+)?", text) and int(text[:5]) in SPREADSHEET_DAYS:
        return dict.fromkeys(ORDERS, SPREADSHEET_EPOCH + timedelta(int(text[:5])))
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        text = "-".join(compact.groups())
    parts = re.findall(r"\d+|[^\W\d_]+", _ORNAMENTS.sub(" ", text))
    if len(parts) != 3:
        return {}
    if len(parts[0]) == 4 and parts[0].isdecimal():
        certain = _date(parts, "ymd")
    elif not parts[0].isdecimal():
        certain = _date(parts, "mdy")
    elif not parts[1].isdecimal():
        certain = _date(parts, "dmy")
    else:
        # A short year comes first only in the likeness of an ISO date.
        orders = ORDERS if re.fullmatch(r"\d\d-\d\d-\d\d", text) else ("dmy", "mdy")
        return {order: day for order in orders if (day := _date(parts, order))}
    return dict.fromkeys(ORDERS, certain) if certain else {}


def possible_orders(cells: Iterable[str]) -> list[str]:
    """The orders that all of a column's dates fit, or all orders if the column is a mixture."""
    dates = [found for cell in set(cells) if (found := readings(cell))]
    return [order for order in ORDERS if all(order in found for found in dates)] or list(ORDERS)


def _date(parts: list[str], order: str) -> date | None:
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    with suppress(ValueError, OverflowError):
        found = date(_year(year), int(month) if month.isdecimal() else _month(month), int(day))
        return found if found.year in YEARS else None
    return None


def _year(digits: str) -> int:
    """Two digits are the last such year up to this one."""
    now = datetime.now(UTC).year
    return now - (now - int(digits)) % 100 if len(digits) == 2 else int(digits)


def _month(word: str) -> int:
    (month,) = (
        number
        for number, names in enumerate(_MONTHS, start=1)
        if len(word) >= 3 and any(name.startswith(word) for name in names.split())
    )
    return month
