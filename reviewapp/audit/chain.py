"""The hash chain's format, which docs/auditor.md describes. It needs no database."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

GENESIS = "0" * 64

canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str).encode


class FaultError(Exception):
    """The first item that is not as the log says."""

    def __init__(self, item: str, problem: str) -> None:
        super().__init__(f"{item[0].upper()}{item[1:]} {problem}.")
        self.item = item


class Content(NamedTuple):
    """What an entry says. Ids are 32 hexadecimal digits, or empty."""

    time: str
    actor: str
    action: str
    subject_type: str
    subject: str
    details: str
    seals: str

    @property
    def digest(self) -> str:
        return digest("\n".join(self))


class Link(NamedTuple):
    """An entry's place in the chain, which can be checked while its content is withheld."""

    number: int
    study: str
    content_digest: str
    previous_hash: str
    hash: str
    content: Content | None

    @property
    def due_hash(self) -> str:
        return digest(f"{self.number}\n{self.study}\n{self.content_digest}\n{self.previous_hash}")


class Head(NamedTuple):
    """The end of a chain, or of its first part."""

    number: int = 0
    hash: str = GENESIS


def digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()


def checked(links: Iterable[Link], after: Head) -> Iterator[Link]:
    """Pass on each link that follows from the one before, and raise at the first that does not."""
    number, previous_hash = after
    for link in links:
        number += 1
        if link.number != number:
            raise FaultError(f"entry {number}", "is missing or out of place")
        if link.hash != link.due_hash:
            raise FaultError(f"entry {number}", "has been changed")
        if link.previous_hash != previous_hash:
            raise FaultError(f"entry {number}", "does not follow from the entry before it")
        previous_hash = link.hash
        yield link
