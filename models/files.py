"""A model as one file, which may have come from a stranger."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Self, cast

from pipeline import archive
from pipeline.errors import InputError

MAX_BYTES = 16 * 2**20
MAX_CARD_CHARACTERS = 20_000
# With numbers no larger, no estimator overflows.
LIMITS = archive.Limits(total_bytes=MAX_BYTES, json_bytes=2**19, largest_number=1e12)


@dataclass(frozen=True)
class Description:
    """What a model that a study trained carries with it."""

    kind: str
    pipeline_version: str
    card: str
    """In Markdown."""
    recipe: dict[str, str]

    def __post_init__(self) -> None:
        if len(self.card) > MAX_CARD_CHARACTERS:
            raise ValueError(f"the card has over {MAX_CARD_CHARACTERS:,} characters")


@dataclass(frozen=True)
class ModelFile:
    """Known by its hash, wherever it lies."""

    kind: str
    sha256: str
    path: Path = field(compare=False)

    @classmethod
    def at(cls, kind: str, path: Path) -> Self:
        if not path.is_file():
            raise InputError("no_model", "There is no such model file.")
        check_size(path.stat().st_size)
        return cls(kind, hashlib.sha256(path.read_bytes()).hexdigest(), path)

    @property
    def version(self) -> str:
        return f"{self.kind}-{self.sha256[:12]}"


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise InputError("too_large", f"A model file has at most {MAX_BYTES // 2**20} MiB.")


def save_model(path: Path, model: object, description: Description) -> None:
    archive.save(path, model, description=description)


def load_model[Record](file: ModelFile, record: type[Record]) -> Record:
    return cast(Record, _load_once(file, cast(type, record)))


def read_description(path: Path) -> Description:
    try:
        return archive.load(path, Description, "description", LIMITS)
    except InputError as error:
        message = f"That is not a model downloaded from MotorLens. {error.message}"
        raise InputError(error.code, message) from error


@lru_cache(maxsize=8)
def _load_once(file: ModelFile, record: type) -> object:
    return archive.load(file.path, record, limits=LIMITS)
