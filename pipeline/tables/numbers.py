"""Numbers as people and spreadsheets write them."""

import math
import re
import unicodedata

MISSING = {"", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "missing", "--undefined--"}
DECIMAL_MARKS = ".,"

_PATTERNS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?(e[-+]?\d+)?",
        re.IGNORECASE,
    )
    for mark, group in (".,", ",.")
}
_PLAIN = str.maketrans("\N{MINUS SIGN}\N{RIGHT SINGLE QUOTATION MARK}", "-'")
_ACCOUNTANTS_MINUS = re.compile(r"^\((.+)\)$|^(.+)-$")
_UNIT = re.compile(r"(?<=\d)(?: ?%| [^\W\d][\w/]*)$")


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def without_unit(cells: list[str]) -> list[str]:
    """Take `Hz` or `%` off a column's numbers, unless they are in different units."""
    units = {found[0].strip() for found in map(_UNIT.search, cells) if found}
    return [_UNIT.sub("", cell) for cell in cells] if len(units) == 1 else cells


def to_number(cell: str, decimal_mark: str) -> float | None:
    """NaN for a missing value, and None for text that is no number with this decimal mark."""
    if is_missing(cell):
        return math.nan
    text = _ACCOUNTANTS_MINUS.sub(r"-\1\2", unicodedata.normalize("NFKC", cell).translate(_PLAIN))
    if not _PATTERNS[decimal_mark].fullmatch(text):
        return None
    number = float(re.sub(rf"[^\d{decimal_mark}eE+-]", "", text).replace(",", "."))
    return number if math.isfinite(number) else None


def marks_that_fit(cell: str) -> str:
    """The decimal marks with which the cell is a number or missing: both for `12` or `1,234`."""
    return "".join(mark for mark in DECIMAL_MARKS if to_number(cell, mark) is not None)
