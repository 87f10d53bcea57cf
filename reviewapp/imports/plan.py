"""What an import would do, from the sheet, the folder's listing and what the study holds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from pipeline.errors import InputError
from pipeline.media.limits import check_size
from reviewapp.imports.cells import quoted
from reviewapp.imports.columns import FIELDS
from reviewapp.imports.matching import Folder, check_suffix, is_clutter, parts_of, usual_kind
from reviewapp.imports.problems import Problem
from reviewapp.imports.sheet import Entry, Sheet
from reviewapp.studies.codes import key_of

OF_THE_PERSON = ("sex", "height", "diagnosis", "matched_pair")
OF_THE_RECORDING = ("visit", "date", "condition")

Values = dict[str, Any]
"""By the names in `FIELDS`, without the blanks."""


@dataclass(frozen=True)
class Stored:
    """A recording that the study has."""

    id: UUID
    sha256: str
    size_bytes: int
    fingerprint: str
    values: Values


@dataclass(frozen=True)
class Holdings:
    """What a study has of the sheet's people, by the keys of their codes, and of its files."""

    people: dict[str, Values] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    """Why nothing more may be added for a person."""
    recordings: list[Stored] = field(default_factory=list)


@dataclass
class Item:
    """A recording to import. Its `values` include what other rows say of its participant."""

    row: int
    path: str
    size_bytes: int
    values: Values
    kind_is_assumed: bool
    stored: Stored | None = None
    fills_blanks: bool = False
    """The study has the recording, but not all that the sheet says of it."""

    @property
    def person(self) -> str:
        return key_of(self.values["participant"])


class Plan:
    """The `items` that can be imported, and the `problems` of the rest.

    `holdings` is asked about the sheet's people and its files' sizes. A file whose `fingerprint`
    is not known counts as unlike any other.
    """

    def __init__(
        self,
        sheet: Sheet,
        sizes: Mapping[str, int],
        holdings: Callable[[Collection[str], Collection[int]], Holdings],
        fingerprint: Callable[[str], str | None],
    ) -> None:
        self.sheet = sheet
        self._sizes = {path: size for path, size in sizes.items() if not is_clutter(path)}
        self._found: list[Problem] = []
        self._people = _grouped(sheet.entries, lambda entry: entry.person)
        self._ages = {_visit(e): e.values["age"] for e in sheet.entries if "age" in e.values}
        self.takes_default_kind = False

        self._check_rows()
        paths = self._match_files()
        self._holdings = holdings(self._people.keys(), {sizes[path] for path in paths.values()})
        shared = {code: self._agreed(code, entries) for code, entries in self._people.items()}
        items = [
            item
            for entry in sheet.entries
            if entry.row in paths and (item := self._item(entry, paths[entry.row], shared))
        ]
        self._compare_contents(items, fingerprint)

        problems = (*sheet.problems, *self._found)
        self.problems = sorted(problems, key=lambda problem: (problem.row is None, problem.row))
        held = {problem.row for problem in self.problems if problem.holds_back}
        self.items = [
            item for item in items if item.row not in held and shared[item.person] is not None
        ]
        listed = sum("file" in entry.values.keys() | entry.unread for entry in sheet.entries)
        self.held_back = listed - len(self.items)

    def _report(self, code: str, message: str, row: int, name: str, **more: Any) -> None:
        self._found.append(Problem(code, message, row, self.sheet.headers.get(name), **more))

    def _check_rows(self) -> None:
        for entries in self._people.values():
            # In REDCap, most of a record's rows are about other things than recordings.
            spared = self.sheet.is_redcap and any("file" in entry.values for entry in entries)
            for entry in entries:
                said = entry.values.keys() | entry.unread
                if "participant" not in said:
                    self._report("bad_cell", "No participant is named.", entry.row, "participant")
                elif "file" not in said and not spared:
                    self._report("no_file", "No file is named.", entry.row, "file")

    def _match_files(self) -> dict[int, str]:
        """The path that each row means. A near match never takes another participant's file."""
        folder = Folder(self._sizes)
        entries = [entry for entry in self.sheet.entries if "file" in entry.values]
        matches = [folder.find(entry.values["file"]) for entry in entries]
        spelt_out = {match.paths[0] for match in matches if match.is_whole}
        paths = {}
        for entry, match in zip(entries, matches, strict=True):
            cell = entry.values["file"]
            if len(match.paths) > 1:
                some = ", ".join(match.paths[:3]) + (" and more" if match.paths[3:] else "")
                message = f"Several files fit: {some}. Write the whole path."
                self._report("ambiguous_file", message, entry.row, "file", file=cell)
                continue
            path = match.paths[0] if match.paths else ""
            others = (self._people.keys() & parts_of(path)[:-1]) - {entry.person}
            # It was looked for in their own folder, and nothing says that this one is theirs.
            strayed = entry.person in parts_of(cell)[:-1] and entry.person not in key_of(path)
            elsewhere = len(parts_of(cell)) > len(parts_of(path)) or match.by_name_only
            anothers = match.by_name_only and (others or strayed)
            if not path or (elsewhere and path in spelt_out) or anothers:
                message = "The folder has no such file."
                self._report("missing_file", message, entry.row, "file", file=cell)
                continue
            if match.by_name_only:
                message = f"The sheet has {quoted(cell)}. This is the only file of that name."
                self._report("moved", message, entry.row, "file", file=path, holds_back=False)
            paths[entry.row] = path
        named = {*paths.values(), *(p for m in matches if len(m.paths) > 1 for p in m.paths[:100])}
        self._found += [
            Problem("unlisted_file", "No row names this file.", file=path, holds_back=False)
            for path in sorted(self._sizes.keys() - named)
            if usual_kind(path) and not self.sheet.missing
        ]
        return paths

    def _agreed(self, code: str, entries: list[Entry]) -> Values | None:
        """What a person's rows say of them, or None if that cannot be relied on."""
        if not code:
            return None
        before = len(self._found)
        if refusal := self._holdings.refusals.get(code):
            for entry in entries:
                self._report("withdrawn", refusal, entry.row, "participant")
        known = self._holdings.people.get(code, {})
        values = {"participant": entries[0].values["participant"]}
        for name in OF_THE_PERSON:
            values |= self._one_value(name, entries, known)
        for (_, visit), of_visit in _grouped(entries, _visit).items():
            if visit:
                self._one_value("age", of_visit, {})
        values |= next(({"age": e.values["age"]} for e in entries if "age" in e.values), {})
        unread = any(entry.unread.intersection(OF_THE_PERSON) for entry in entries)
        return None if unread or len(self._found) > before else values

    def _one_value(self, name: str, entries: list[Entry], known: Values) -> Values:
        filled = [entry for entry in entries if name in entry.values]
        if not filled:
            return {}
        first, *others = filled
        self._same(name, first.row, first.values, known, "the study")
        for entry in others:
            self._same(name, entry.row, entry.values, first.values, f"row {first.row}")
        return {name: first.values[name]}

    def _same(self, name: str, row: int, ours: Values, theirs: Values, where: str) -> bool:
        if name not in ours or name not in theirs or _plain(ours[name]) == _plain(theirs[name]):
            return True
        message = (
            f"The {FIELDS[name].title.lower()} of {ours['participant']} is {ours[name]} here, "
            f"but {theirs[name]} in {where}."
        )
        self._report("conflict", message, row, name)
        return False

    def _item(self, entry: Entry, path: str, shared: dict[str, Values | None]) -> Item | None:
        if not entry.person or "assessment" in entry.unread:
            return None
        values = entry.values | (shared[entry.person] or {})
        if (age := entry.values.get("age", self._ages.get(_visit(entry)))) is not None:
            values["age"] = age
        if "assessment" not in values:
            self.takes_default_kind = True
            values["assessment"] = self.sheet.answers.kind or usual_kind(path)
        try:
            check_size(self._sizes[path])
            if not values["assessment"]:
                raise InputError("no_assessment", "Say which assessment this file is for.")
            check_suffix(path, values["assessment"])
        except InputError as error:
            self._report(error.code, error.message, entry.row, "file", file=path)
            return None
        is_assumed = "assessment" not in entry.values and not self.sheet.answers.kind
        return Item(entry.row, path, self._sizes[path], values, is_assumed)

    def _compare_contents(self, items: list[Item], fingerprint: Callable[[str], Any]) -> None:
        sizes = {item.path: item.size_bytes for item in items}
        stored_sizes = (recording.size_bytes for recording in self._holdings.recordings)
        prints = {path: fingerprint(path) for path in as_large_as_another(sizes, stored_sizes)}
        stored = _grouped(self._holdings.recordings, lambda r: (r.size_bytes, r.fingerprint))
        alike = _grouped(items, lambda item: (item.size_bytes, prints.get(item.path) or item.path))
        for content, copies in alike.items():
            if earlier := stored.get(content):
                copies = [item for item in copies if self._fits_stored(item, earlier)]
            self._check_copies(copies)

    def _fits_stored(self, item: Item, earlier: list[Stored]) -> bool:
        code = item.person
        own = [each for each in earlier if key_of(each.values["participant"]) == code]
        if not own:
            message = (
                f"The study has this file, for participant {earlier[0].values['participant']}."
            )
            self._report("duplicate", message, item.row, "file", file=item.path)
            return False
        by_kind = {each.values["assessment"]: each for each in own}
        # A sheet that was imported for gait must not be taken for tics when it is repeated.
        if item.kind_is_assumed and item.values["assessment"] not in by_kind:
            item.values["assessment"] = own[0].values["assessment"]
        item.stored = by_kind.get(item.values["assessment"])
        if item.stored:
            for name in OF_THE_RECORDING:
                self._same(name, item.row, item.values, item.stored.values, "the study")
            known = {"file", *item.stored.values, *self._holdings.people.get(code, {})}
            item.fills_blanks = not known.issuperset(item.values)
        return True

    def _check_copies(self, copies: list[Item]) -> None:
        """One content may serve two assessments, but never two people: whose would it be?"""
        people = _grouped(copies, lambda item: item.person)
        if len(people) > 1:
            one, another, *_ = people.values()
            for own in people.values():
                other = (another if own is one else one)[0]
                for item in own:
                    whose = f", which is for participant {other.values['participant']}."
                    message = _likeness(item, other) + whose
                    self._report("duplicate", message, item.row, "file", file=item.path)
            return
        for first, *others in _grouped(copies, lambda item: item.values["assessment"]).values():
            for item in others:
                message = f"{_likeness(item, first)}. Only that row is imported."
                self._report("duplicate", message, item.row, "file", file=item.path)


def as_large_as_another(sizes: Mapping[str, int], stored_sizes: Iterable[int]) -> list[str]:
    """The only files that can be duplicates, and so are worth reading."""
    counts = Counter([*sizes.values(), *stored_sizes])
    return [path for path, size in sizes.items() if counts[size] > 1]


def _visit(entry: Entry) -> tuple[str, object]:
    return entry.person, _plain(entry.values.get("visit", entry.values.get("date")))


def _likeness(item: Item, other: Item) -> str:
    same = "file as" if item.path == other.path else f"content as {other.path} in"
    return f"This is the same {same} row {other.row}"


def _grouped[Thing, Key](
    things: Iterable[Thing], key: Callable[[Thing], Key]
) -> dict[Key, list[Thing]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return groups


def _plain(value: object) -> object:
    return value.casefold() if isinstance(value, str) else value
