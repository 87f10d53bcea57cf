"""ELAN's annotation format (.eaf)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from xml.parsers import expat

from pympi.Elan import Eaf, to_string

from pipeline.annotations.marks import Entry, Mark
from pipeline.annotations.scheme import Scheme
from pipeline.errors import InputError


def write_eaf(marks: Iterable[Mark], scheme: Scheme, name: str) -> str:
    """A tier for each kind, and more where marks overlap, which ELAN forbids within one."""
    document = Eaf(author="MotorLens")
    document.remove_tier("default")
    document.add_property("name", name)
    ends_ms: dict[str, int] = {}
    for mark in sorted(marks):
        base = scheme.name(mark.kind)
        tiers = (f"{base} {number}" if number > 1 else base for number in count(1))
        tier = next(tier for tier in tiers if ends_ms.get(tier, 0) <= mark.start_ms)
        if tier not in ends_ms:
            document.add_tier(tier)
        document.add_annotation(tier, mark.start_ms, mark.end_ms, mark.region)
        ends_ms[tier] = mark.end_ms
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{to_string(document)}'


def read_eaf(path: Path) -> list[Entry]:
    try:
        _refuse_entities(path)
        return list(_entries(Eaf(path, suppress_version_warning=True)))
    except InputError:
        raise
    except Exception as error:  # pympi raises that very class, and KeyError for a missing part.
        raise InputError("not_eaf", "The file is damaged, or is not an ELAN file.") from error


def _refuse_entities(path: Path) -> None:
    """Entities can swell a small file to gigabytes, or name another. ELAN never declares any."""

    def refuse(*_: object) -> None:
        raise InputError("doctype", "The file has a DOCTYPE, which no ELAN file has.")

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    parser.Parse(path.read_bytes(), True)


def _entries(document: Eaf) -> Iterator[Entry]:
    """Each aligned annotation, with its value, those that depend on it, and its tier's name."""
    dependents = defaultdict(list)
    for _, references, *_ in document.tiers.values():
        for own_id, (parent_id, value, *_) in references.items():
            dependents[parent_id].append((own_id, value))

    def values_below(parent_id: str) -> Iterator[str]:
        for own_id, value in dependents.pop(parent_id, []):  # Once, even if ids are repeated.
            yield value
            yield from values_below(own_id)

    # ELAN's clock starts this far into the first linked recording.
    origin_ms = sum(int(media.get("TIME_ORIGIN", 0)) for media in document.media_descriptors[:1])
    for tier, (aligned, *_) in document.tiers.items():
        for own_id, (start, end, value, _) in aligned.items():
            start_ms, end_ms = document.timeslots[start], document.timeslots[end]
            if start_ms is None or end_ms is None:
                message = f"Tier {tier!r} has an annotation with no time. Align it in ELAN."
                raise InputError("unaligned", message)
            words = tuple(filter(None, (value.strip(), *values_below(own_id), tier)))
            yield Entry(origin_ms + start_ms, origin_ms + end_ms, words)
