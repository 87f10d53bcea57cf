"""Measurements and models on disk: a zip file of JSON and `.npy` members, with no pickle.

A record is a frozen dataclass of arrays, plain values, tuples, dicts and other records. Its class
and field names are part of the file format, and its `__post_init__` validates what was loaded.
"""

import json
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import IO, Any, TypeVar, Union, get_args, get_origin, get_type_hints
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from pipeline.errors import InputError
from pipeline.types import Floats

FORMAT_VERSION = 1
MAIN = "main"

Record = TypeVar("Record")
File = Path | IO[bytes]


def save(target: File, record: object) -> None:
    """Write a file that holds one record. Equal records give equal bytes."""
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        add(archive, record)


def add(archive: ZipFile, record: object, name: str = MAIN) -> None:
    """Add a record to an open archive, so that a long track can be written piece by piece."""
    document = {
        "format": FORMAT_VERSION,
        "type": type(record).__name__,
        "content": _flatten(record, name, archive),
    }
    archive.writestr(_member(f"{name}.json", archive), json.dumps(document, indent=1))


def load(source: File, kind: type[Record]) -> Record:
    """Read a file's record back, or say why the file does not hold one."""
    try:
        with ZipFile(source) as archive:
            return read(archive, kind)
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError("bad_archive", f"Not a valid {kind.__name__} file: {error}.") from error


def peek(source: File, field: str) -> Any:
    """One plain field of a file's record, without the cost of its arrays."""
    with ZipFile(source) as archive:
        return json.loads(archive.read(f"{MAIN}.json"))["content"][field]


def read(archive: ZipFile, kind: type[Record], name: str = MAIN) -> Record:
    """The counterpart of `add`."""
    document = json.loads(archive.read(f"{name}.json"))
    if document["format"] > FORMAT_VERSION:
        raise ValueError("a newer release of MotorLens wrote it")
    if document["type"] != kind.__name__:
        raise ValueError(f"it holds a {document['type']}")
    record: Record = _rebuild(kind, document["content"], archive)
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


def _rebuild(hint: Any, value: Any, archive: ZipFile) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        (present,) = set(arguments) - {NoneType}
        return None if value is None else _rebuild(present, value, archive)
    if origin is get_origin(Floats):  # Any array, however this numpy spells its type.
        with archive.open(value) as member:
            return np.lib.format.read_array(member, allow_pickle=False)
    if origin is tuple:
        return tuple(_rebuild(arguments[0], item, archive) for item in value)
    if origin is dict:
        return {key: _rebuild(arguments[1], item, archive) for key, item in dict(value).items()}
    if isinstance(hint, type) and is_dataclass(hint):
        hints = get_type_hints(hint)
        return hint(**{key: _rebuild(hints[key], v, archive) for key, v in dict(value).items()})
    if hint is not Any and not isinstance(value, (int, float) if hint is float else hint):
        raise TypeError(f"{value!r} is not of type {hint.__name__}")
    return value
