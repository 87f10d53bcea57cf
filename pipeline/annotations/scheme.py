"""What can be marked in one kind of recording, and how other people's files word it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.annotations.marks import ABSENCES, Mark

DENIALS = {"no", "not", "non", "free", "normal", "voluntary", "comment", "note"}
LONGEST_BARE_NAME = 2  # "Head jerk" names a movement. "Turns head to the door" is a remark.


@dataclass(frozen=True)
class Scheme:
    """Each kind and region comes with the other words for it, in the singular."""

    noun: str
    kinds: dict[str, str]
    """The first is assumed where a file names none."""
    regions: dict[str, str]

    def name(self, kind: str) -> str:
        return kind if kind in ABSENCES else f"{kind} {self.noun}"

    def allows(self, mark: Mark) -> bool:
        if mark.kind in ABSENCES:
            return not mark.region
        return mark.kind in self.kinds and (not mark.region or mark.region in self.regions)

    def interpret(self, phrases: Sequence[str]) -> tuple[str, str] | None:
        """The kind and region that the phrases name, or None if they are of something else."""
        words = [word for phrase in phrases for word in _words(phrase)]
        if DENIALS.intersection(words):
            return None
        if absence := next((word for word in words if word in ABSENCES), None):
            return absence, ""
        kind, region = _first(words, self.kinds), _first(words, self.regions)
        is_bare_name = region and len(_words(phrases[0])) <= LONGEST_BARE_NAME
        if kind or self.noun in words or is_bare_name:
            return kind or next(iter(self.kinds)), region
        return None


def _words(phrase: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", phrase)
    return [word.removesuffix("s") for word in re.findall(r"[a-z]+", spaced.lower())]


def _first(words: Sequence[str], meanings: dict[str, str]) -> str:
    known = {word: key for key, others in meanings.items() for word in _words(f"{key} {others}")}
    return next((known[word] for word in words if word in known), "")
