"""Labels as people and programs write them."""

import re
import unicodedata

from pipeline.tables.numbers import is_missing

UNKNOWN = {
    *("unknown", "not known", "not recorded", "not stated", "unk", "\N{EM DASH}"),
    *("pending", "tbd", "cannot assess", "not assessed"),
}


def is_unknown(cell: str) -> bool:
    return is_missing(cell) or cell.casefold() in UNKNOWN


def category(cell: str) -> str:
    """So that `PD` is `pd`, `1.0` is `1`, and what is not known is empty."""
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    return "" if is_unknown(text) else re.sub(r"^(-?\d+)[.,]0+$", r"\1", text).removesuffix(".")
