"""The log as JSON Lines or CSV, and checking such a file far from the server. No database."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TextIO

from pipeline.errors import InputError
from reviewapp.audit.chain import Content, FaultError, Head, Link, checked
from reviewapp.audit.checkpoints import Checkpoint, held_to

PLACE = ("number", "study", "content_digest", "previous_hash", "hash")
COLUMNS = (*PLACE, *Content._fields)
LONGEST_FIELD = 1 << 28


def record_of(link: Link) -> dict[str, Any]:
    """An entry whose content is withheld has only its place in the chain."""
    return dict(zip(COLUMNS, (*link[: len(PLACE)], *(link.content or ())), strict=False))


def check_export(file: TextIO, checkpoints: Sequence[Checkpoint]) -> dict[str, Any]:
    """How much held, or raise `FaultError`."""
    if len({each.public_key for each in checkpoints}) > 1:
        raise InputError("other_key", "The checkpoints were signed by different installations.")
    last, withheld = Head(), 0
    for link in held_to(checked(_links(_records(file)), Head()), checkpoints):
        last, withheld = Head(link.number, link.hash), withheld + (link.content is None)
    if not last.number:
        raise InputError("empty", "The file holds no entries.")
    return {
        "entries": last.number,
        "withheld": withheld,
        "last_hash": last.hash,
        "checkpoints": len(checkpoints),
    }


def _records(file: TextIO) -> Iterator[Any]:
    first = file.readline()
    lines = chain([first], file)
    if first.startswith("{"):
        return map(json.loads, filter(str.strip, lines))
    if not first.startswith(",".join(PLACE)):
        raise InputError("not_a_log", "The file is not a log as MotorLens exported it.")
    csv.field_size_limit(LONGEST_FIELD)
    return csv.DictReader(lines)


def _links(records: Iterable[Any]) -> Iterator[Link]:
    number = 0
    try:
        for record in records:
            said = [record.get(name) or "" for name in Content._fields]
            content = Content(*said) if any(said) else None
            link = Link(int(str(record["number"])), *(record[name] for name in PLACE[1:]), content)  # type: ignore[call-arg]
            if content and content.digest != link.content_digest:
                raise FaultError(f"entry {link.number}", "has been changed")
            yield link
            number += 1
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, csv.Error) as error:
        raise FaultError(f"entry {number + 1}", "cannot be read") from error
