"""Importing from a folder on the server's own disk."""

import os
import shutil
from pathlib import Path

from pipeline.errors import InputError
from reviewapp.analysis import ingest
from reviewapp.analysis.digests import fingerprint_of
from reviewapp.analysis.files import scratch_folder
from reviewapp.analysis.models import Recording
from reviewapp.imports.importing import details_of, file_name_of
from reviewapp.imports.plan import Item
from reviewapp.imports.problems import Problem
from reviewapp.studies.models import Study


class Disk:
    """The plain files inside a folder. A link counts only if it leads to one of them."""

    def __init__(self, folder: Path, without: Path) -> None:
        if not folder.is_dir():
            raise InputError("missing", "There is no such folder.")
        self.folder = folder.resolve()
        self.sizes: dict[str, int] = {}
        self.problems: list[Problem] = []
        left_out = without.resolve()
        for parent, folders, files in os.walk(self.folder, onerror=self._unreadable):
            for path in (Path(parent, name) for name in sorted(folders + files)):
                try:
                    if path != left_out:
                        self._list(path)
                except OSError as error:
                    self._unreadable(error)

    def fingerprint(self, path: str) -> str | None:
        try:
            return fingerprint_of(self.folder / path)
        except OSError as error:
            self._unreadable(error)
            return None

    def copy_in(self, study: Study, item: Item) -> Recording:
        with scratch_folder() as scratch:
            copy = ingest.scratch_path(scratch, item.path)
            shutil.copyfile(self.folder / item.path, copy)
            arrival = ingest.Arrival(copy, file_name_of(item))
            return ingest.add_recording(study, arrival, details_of(item), None)

    def _list(self, path: Path) -> None:
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(self.folder):
            self._note("outside", "This link leads out of the folder, so it is not followed.", path)
        elif path.is_file():
            self.sizes[path.relative_to(self.folder).as_posix()] = path.stat().st_size

    def _unreadable(self, error: OSError) -> None:
        path = Path(error.filename or self.folder)
        self._note("unreadable", f"This cannot be read: {error.strerror}.", path)

    def _note(self, code: str, message: str, path: Path) -> None:
        file = path.relative_to(self.folder).as_posix()
        self.problems.append(Problem(code, message, file=file, holds_back=False))
