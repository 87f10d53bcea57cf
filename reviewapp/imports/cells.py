"""What a cell of a cohort sheet means. Each reader raises `InputError` if it cannot tell."""

import re
import unicodedata
from collections.abc import Iterable

from models.evaluation.hybrid import OTHER
from pipeline.errors import InputError
from pipeline.tables.numbers import to_number
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import AGE_RANGE, HEIGHT_RANGE_CM
from reviewapp.labels import diagnoses

MAX_TEXT = 64
CM_PER_UNIT = {"mm": 0.1, "cm": 1, "m": 100, "in": 2.54}
MAY_BE_INCHES_BELOW = 90

SEXES = {"female": "Female", "male": "Male", "other": "Other"}
_SPELLINGS = {
    "female": "f, w, fem, woman, girl, weiblich, femme, femenino, mujer",
    "male": "m, masc, man, boy, männlich, homme, masculino, hombre",
    OTHER: "",
    "control": "hc, ctrl, ctl, healthy, healthy volunteer, normal, normal control",
}
_DOUBT = re.compile(r"[?+~]|^\W*-|-\W*$")
_HEIGHT = re.compile(r"([\d.,]+(?:e[-+]?\d+)?) ?(mm|cm|m|in|)(?:ch|ches|eters?|etres?)?")
_FEET = re.compile(r"(\d) ?(?:'|’|ft) ?(\d\d?)? ?(?:\"|”|''|in)?")  # noqa: RUF001
_YEARS = re.compile(r" ?(?:y|yo|yrs?|years?(?: old)?)\.?$", re.IGNORECASE)


def squeezed(text: str) -> str:
    """Only the letters and digits, so that `Matched_pair` is `matched pair`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def is_qualified(cell: str) -> bool:
    """`PD?` and `PD-` are no diagnosis of Parkinson's, and `PD+` may be another disease."""
    return bool(_DOUBT.search(cell))


def choices() -> dict[str, dict[str, str]]:
    """For each field that holds one of a few values, those values and their names."""
    kinds = {kind: assessment.title for kind, assessment in ASSESSMENTS.items()}
    return {"assessment": kinds, "sex": SEXES, "diagnosis": diagnoses()}


def meanings(values: dict[str, str]) -> dict[str, str]:
    """The value that each squeezed spelling stands for. None is a number: studies differ there."""
    spellings = _SPELLINGS.copy()
    for assessment in ASSESSMENTS.values():
        spellings |= assessment.spellings
    return {
        squeezed(spelling): value
        for value, name in values.items()
        for spelling in (value, name, *spellings.get(value, "").split(","))
        if spelling
    }


def text(cell: str) -> str:
    """Without the `="007"` or `'007` by which people keep a spreadsheet off their zeros."""
    bare = re.sub(r"""^="(.*)"$|^'(\d+)$""", r"\1\2", cell)
    words = " ".join(unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", bare)).split())
    if len(words) > MAX_TEXT:
        raise _bad(f"This is longer than {MAX_TEXT} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in words):
        raise _bad(f"{words!r} holds a control character.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+|#(REF!|VALUE!|NAME\?|DIV/0!|N/A|#+)", words):
        raise _bad(f"A spreadsheet has turned this into {words!r}. Type it again, as text.")
    return words


def label(cell: str) -> str:
    """A visit or a pair. pandas writes 2 as `2.0` in a column that has blanks."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", text(cell))


def age(cell: str) -> int:
    """In completed years."""
    youngest, oldest = AGE_RANGE
    for years in _numbers(_YEARS.sub("", cell)):
        if youngest <= years < oldest + 1:
            return int(years)
    raise _bad(f"{quoted(cell)} is not an age in years, from {youngest} to {oldest}.")


def height_cm(cell: str, header: str) -> float:
    """The unit is the cell's, or else plain from the size, or else the header's."""
    shortest, tallest = HEIGHT_RANGE_CM
    candidates: Iterable[float] = ()
    plain = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    if feet := _FEET.fullmatch(plain):
        candidates = [(12 * int(feet[1]) + int(feet[2] or 0)) * CM_PER_UNIT["in"]]
    elif height := _HEIGHT.fullmatch(plain):
        candidates = (
            number * CM_PER_UNIT[height[2] or _unit(number, header)]
            for number in _numbers(height[1])
        )
    for centimetres in candidates:
        if shortest <= centimetres <= tallest:
            return round(float(centimetres), 1)
    raise _bad(f"{quoted(cell)} is not a height from {shortest} to {tallest} cm.")


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= MAX_TEXT else f"{cell[:MAX_TEXT]}…")


def _unit(number: float, header: str) -> str:
    if number * CM_PER_UNIT["m"] <= HEIGHT_RANGE_CM[1]:
        return "m"
    if named := re.search(r"(?<![a-z])(mm|cm|in)(?:ch|ches)?\W*$", header.casefold()):
        return named[1]
    if HEIGHT_RANGE_CM[0] <= number < MAY_BE_INCHES_BELOW:
        raise _bad(f"{number:g} could be centimetres or inches. Write the unit after it.")
    return "cm"


def _numbers(cell: str) -> list[float]:
    """With either decimal mark: the range of an age or a height leaves only one."""
    return [number for mark in ".," if (number := to_number(cell, mark)) is not None]


def _bad(message: str) -> InputError:
    return InputError("bad_cell", message)
