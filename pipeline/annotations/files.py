"""The formats in which marks come and go."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from pipeline.annotations.boris import read_boris, write_aggregated, write_tabular
from pipeline.annotations.elan import read_eaf, write_eaf
from pipeline.annotations.marks import Mark
from pipeline.annotations.scheme import Scheme
from pipeline.errors import InputError

MAX_BYTES = 5 * 10**6
LONGEST_PHRASE = 200
XML = re.compile(rb"<(\?xml|!DOCTYPE|ANNOTATION_DOC)")
OVERRUN_MS = 1000  # Players differ a little on where a recording ends.


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    content_type: str
    write: Callable[[Iterable[Mark], Scheme, str], str]


FORMATS = {
    "elan": Format("ELAN", ".eaf", "application/xml", write_eaf),
    "aggregated": Format("BORIS aggregated", "-aggregated.csv", "text/csv", write_aggregated),
    "tabular": Format("BORIS tabular", "-tabular.csv", "text/csv", write_tabular),
}


@dataclass
class Reading:
    """A file's marks, and how often each of its descriptions was taken as what, or left out."""

    marks: list[Mark] = field(default_factory=list)
    taken: Counter[tuple[str, str]] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)


def read_marks(path: Path, scheme: Scheme, duration_ms: int) -> Reading:
    """Read a file of any of the formats, which its content tells apart."""
    check_size(path.stat().st_size)
    head = path.read_bytes()[:4096].replace(b"\0", b"")
    reading = Reading()
    for start_ms, end_ms, phrases in (read_eaf if XML.search(head) else read_boris)(path):
        words = [phrase[:LONGEST_PHRASE] for phrase in phrases]
        described = " / ".join(words)
        if not (meaning := scheme.interpret(words)):
            reading.left_out[described] += 1
            continue
        if not 0 <= start_ms <= end_ms <= duration_ms + OVERRUN_MS:
            raise InputError(
                "outside",
                f"{described!r} runs from {_seconds(start_ms)} to {_seconds(end_ms)} s, which is "
                f"no stretch of this recording of {_seconds(duration_ms)} s.",
            )
        start_ms = min(start_ms, duration_ms - 1)
        reading.marks.append(Mark(start_ms, min(max(end_ms, start_ms + 1), duration_ms), *meaning))
        kind, region = meaning
        reading.taken[described, ", ".join(filter(None, (scheme.name(kind), region)))] += 1
    return reading


def _seconds(ms: int) -> str:
    return f"{Decimal(ms) / 1000:.7g}"  # A file's number may be beyond any float.


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise InputError("too_large", f"The file is over the limit of {MAX_BYTES // 10**6} MB.")
