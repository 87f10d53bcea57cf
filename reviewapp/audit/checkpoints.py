"""Signed notes of where the chain ended. They expose one that was later rebuilt or cut short."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from pipeline.errors import InputError
from reviewapp.audit.chain import FaultError, Head, Link

MAX_BYTES = 4096


@dataclass(frozen=True)
class Checkpoint:
    number: int
    hash: str
    time: str
    public_key: str
    signature: str

    @classmethod
    def sign(cls, head: Head, time: str, seed: bytes) -> Self:
        key = Ed25519PrivateKey.from_private_bytes(seed)
        signature = key.sign(_statement(head.number, head.hash, time))
        return cls(*head, time, key.public_key().public_bytes_raw().hex(), signature.hex())

    @classmethod
    def read(cls, content: bytes) -> Self:
        try:
            read = cls(**json.loads(content))
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(read.public_key))
            key.verify(bytes.fromhex(read.signature), _statement(read.number, read.hash, read.time))
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError("not_checkpoint", "The file is not a checkpoint.") from error
        except InvalidSignature as error:
            message = "The checkpoint has been changed since it was signed."
            raise InputError("bad_signature", message) from error
        return read

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file:
            try:
                return cls.read(file.read(MAX_BYTES))
            except InputError as error:
                raise InputError(error.code, f"{path}: {error.message}") from error

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


def held_to(links: Iterable[Link], checkpoints: Sequence[Checkpoint]) -> Iterator[Link]:
    """Pass on a whole chain, and raise unless it goes through every checkpoint."""
    reaching = (each for each in checkpoints if each.number)  # Any chain follows an empty one.
    ahead = sorted(reaching, key=lambda checkpoint: -checkpoint.number)
    number = 0
    for link in links:
        number = link.number
        while ahead and ahead[-1].number <= number:
            if (checkpoint := ahead.pop()).hash != link.hash:
                problem = f"is not the one in the checkpoint of {checkpoint.time}"
                raise FaultError(f"entry {number}", f"{problem}, so the chain has been rebuilt")
        yield link
    if ahead:
        problem = f"is missing, though the checkpoint of {ahead[0].time} reaches {ahead[0].number}"
        raise FaultError(f"entry {number + 1}", f"{problem}, so the chain has been cut short")


def _statement(number: int, last_hash: str, time: str) -> bytes:
    return f"MotorLens checkpoint\n{number:d}\n{last_hash}\n{time}".encode()
