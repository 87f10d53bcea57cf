"""Which of a folder's files a cell means."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from posixpath import splitext

from pipeline.errors import InputError
from reviewapp.assessments import ASSESSMENTS

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Match:
    paths: list[str]
    """One if all is well."""
    by_name_only: bool = False
    """The cell and the file are in different folders."""
    is_whole: bool = False
    """The cell spells out the file's path and nothing else."""


class Folder:
    """Paths are relative, with forward slashes."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._parts = {path: parts for path in paths if (parts := parts_of(path))}
        self._by_ending: dict[Parts, list[str]] = defaultdict(list)
        self._by_path: dict[Parts, list[str]] = defaultdict(list)
        for path, parts in self._parts.items():
            stem = (*parts[:-1], splitext(parts[-1])[0])
            for spelling in (parts, stem) if usual_kind(path) else (parts,):
                self._by_path[spelling].append(path)
                for start in range(len(spelling)):
                    self._by_ending[spelling[start:]].append(path)

    def find(self, cell: str) -> Match:
        """The files whose path ends most like the cell, which may begin anywhere above or below."""
        if cell in self._parts:  # Some disks tell a.mov from A.mov.
            return Match([cell], is_whole=True)
        asked = parts_of(cell)
        for start in range(len(asked)):
            ending = asked[start:]
            if paths := self._by_path.get(ending):
                return Match(paths, is_whole=start == 0)
            if paths := self._by_ending.get(ending):
                return Match(paths, by_name_only=start > 0)
        return Match([])


def parts_of(path: str) -> Parts:
    """The same in any letter case, Unicode form or slash, and in the quotes that Windows adds."""
    plain = unicodedata.normalize("NFKC", path[-1000:].strip('"')).casefold().replace("\\", "/")
    return tuple(part.strip() for part in plain.split("/") if part.strip() not in ("", "."))


def usual_kind(path: str) -> str:
    """The first assessment that takes such a file, or "" if it is no recording."""
    suffix = splitext(path)[1].lower()
    return next((kind for kind, each in ASSESSMENTS.items() if suffix in each.suffixes), "")


def check_suffix(path: str, kind: str) -> None:
    """A suffix that no assessment knows is left for the upload to judge by the content."""
    suffix, assessment = splitext(path)[1].lower(), ASSESSMENTS[kind]
    if usual_kind(path) and suffix not in assessment.suffixes:
        raise InputError("wrong_kind", f"{assessment.title} cannot be measured in a {suffix} file.")


def is_clutter(path: str) -> bool:
    """What operating systems and spreadsheets leave in folders, such as macOS's `._IMG_1.MOV`."""
    return any(part.startswith((".", "~$", "__MACOSX", "$RECYCLE")) for part in path.split("/"))
