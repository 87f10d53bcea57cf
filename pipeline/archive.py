"""Measurements and models on disk: a zip file of JSON and `.npy` members, with no pickle.

A record is a frozen dataclass of arrays, plain values, tuples, dicts and other records. Its class
and field names are part of the file format, and its `__post_init__` validates what was loaded.
Reading takes no size that a file declares on trust, so the file may be a stranger's.
"""

import io
import json
import math
import reprlib
import textwrap
import zlib
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from tokenize import TokenError
from types import NoneType, UnionType
from typing import IO, Any, get_args, get_origin, get_type_hints
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from pipeline.errors import InputError
from pipeline.types import Floats

FORMAT_VERSION = 1
MAIN = "main"
CAUSE_LENGTH = 200

File = Path | IO[bytes]

# What zipfile, json, numpy and the records' own checks raise for a malformed file. Too deep a
# nesting, encryption and unknown zip features are all runtime errors.
MALFORMED = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, TokenError),
    *(ArithmeticError, LookupError, TypeError, ValueError),
)


@dataclass(frozen=True)
class Limits:
    """What one record may unpack to. The defaults hold the longest recording's measurement."""

    total_bytes: int = 4 * 2**30
    json_bytes: int = 64 * 2**20
    largest_number: float | None = None
    """Where there is one, NaN is refused too."""


GENEROUS = Limits()


def save(target: File, record: object, **others: object) -> None:
    """Write a file that holds a record, and any others by name. Equal records give equal bytes."""
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for name, each in {MAIN: record, **others}.items():
            add(archive, each, name)


def add(archive: ZipFile, record: object, name: str = MAIN) -> None:
    """Add a record to an open archive, so that a long track can be written piece by piece."""
    document = {
        "format": FORMAT_VERSION,
        "type": type(record).__name__,
        "content": _flatten(record, name, archive),
    }
    archive.writestr(_member(f"{name}.json", archive), json.dumps(document, indent=1))


def load[Record](
    source: File, kind: type[Record], name: str = MAIN, limits: Limits = GENEROUS
) -> Record:
    """Read a file's record back, or say why the file does not hold one."""
    try:
        with ZipFile(source) as archive:
            return read(archive, kind, name, limits)
    except MALFORMED as error:
        said = error.strerror if isinstance(error, OSError) else error  # Without the path.
        cause = textwrap.shorten("".join(filter(str.isprintable, str(said))), CAUSE_LENGTH)
        raise InputError("bad_archive", f"Not a valid {kind.__name__} file: {cause}.") from error


def peek(source: File, field: str) -> Any:
    """One plain field of a file's record, without the cost of its arrays."""
    with ZipFile(source) as archive:
        return _Reader(archive, GENEROUS).document(MAIN)["content"][field]


def read[Record](
    archive: ZipFile, kind: type[Record], name: str = MAIN, limits: Limits = GENEROUS
) -> Record:
    """The counterpart of `add`."""
    reader = _Reader(archive, limits)
    document = reader.document(name)
    if document["format"] > FORMAT_VERSION:
        raise ValueError("a newer release of MotorLens wrote it")
    if document["type"] != kind.__name__:
        raise ValueError(f"it holds a {document['type']}")
    record: Record = reader.rebuild(kind, document["content"])
    return record


def _member(name: str, archive: ZipFile) -> ZipInfo:
    member = ZipInfo(name)  # Dated 1980, where a plain name would be dated now.
    member.compress_type = archive.compression
    return member


def _flatten(value: Any, path: str, archive: ZipFile) -> Any:
    if isinstance(value, np.ndarray):
        with archive.open(_member(f"{path}.npy", archive), "w") as member:
            np.save(member, value, allow_pickle=False)
        return f"{path}.npy"
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _flatten(item, f"{path}/{key}", archive) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_flatten(item, f"{path}/{index}", archive) for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


_hints = cache(get_type_hints)


class _Reader:
    """Rebuilds one record within the limits."""

    def __init__(self, archive: ZipFile, limits: Limits) -> None:
        self._archive, self._limits = archive, limits
        self._bytes_left = limits.total_bytes
        self._unpacked: set[str] = set()

    def document(self, name: str) -> Any:
        return json.loads(self._unpack(f"{name}.json", self._limits.json_bytes))

    def rebuild(self, hint: Any, value: Any) -> Any:
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is UnionType:
            (present,) = set(arguments) - {NoneType}
            return None if value is None else self.rebuild(present, value)
        if origin is get_origin(Floats):  # Any array, however this numpy spells its type.
            return self._array(self._plain(str, value))
        if origin is tuple:
            return tuple(self.rebuild(arguments[0], item) for item in self._plain(list, value))
        if origin is dict:
            items = self._plain(dict, value).items()
            return {self._plain(str, key): self.rebuild(arguments[1], v) for key, v in items}
        if isinstance(hint, type) and is_dataclass(hint):
            items = self._plain(dict, value).items()
            return hint(**{key: self.rebuild(_hints(hint)[key], v) for key, v in items})
        return value if hint is Any else self._plain(hint, value)

    def _plain(self, hint: type, value: Any) -> Any:
        if not isinstance(value, (int, float) if hint is float else hint):
            raise TypeError(f"{reprlib.repr(value)} is not of type {hint.__name__}")
        if isinstance(value, str) and b"\0" in value.encode():  # Half a surrogate fails here too.
            raise ValueError("its text cannot be stored")
        if isinstance(value, int | float):
            self._check_numbers(value)
        return value

    def _array(self, name: str) -> Any:
        member = io.BytesIO(self._unpack(name, self._bytes_left))
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError("an array is in an unknown format")
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if dtype.kind not in "biuf" or dtype.itemsize > 8:
            raise ValueError("an array holds something other than plain numbers")
        held = len(member.getvalue()) - member.tell()
        # An empty array takes no bytes, however long its other sides claim to be.
        unless_empty = math.prod(filter(None, shape))
        if math.prod(shape) * dtype.itemsize != held or unless_empty > self._limits.total_bytes:
            raise ValueError("an array is not of the size that it declares")
        member.seek(0)
        array = np.lib.format.read_array(member, allow_pickle=False)
        self._check_numbers(array)
        return array

    def _check_numbers(self, numbers: Any) -> None:
        largest = self._limits.largest_number
        if largest and not np.all(np.abs(np.asarray(numbers, float)) <= largest):
            raise ValueError("a number is too large, or is not one")

    def _unpack(self, name: str, most_bytes: int) -> bytes:
        member = self._archive.getinfo(name)
        if name in self._unpacked:
            raise ValueError("a member is used twice")
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError("a member is packed in an unknown way")
        if member.file_size > most_bytes:
            raise ValueError("it unpacks to more than is allowed")
        self._unpacked.add(name)
        self._bytes_left -= member.file_size
        with self._archive.open(member) as file:
            return file.read(member.file_size)  # Given no size, zipfile inflates all it finds.
