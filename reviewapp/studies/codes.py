"""When two participant codes are the same, and whom a matched pair joins."""

import unicodedata
from collections.abc import Mapping


def key_of(code: str) -> str:
    return unicodedata.normalize("NFKC", code).casefold()


def pair_names(written: Mapping[str, str]) -> dict[str, str]:
    """One name for all of a matched pair, from the pair that is written beside each code's key.

    Partners may share a value, give each other's codes, or one may give the other's. A value that
    only happens to be someone's code, as when both are numbered, joins nobody to them.
    """
    pairs = {key: key_of(pair) for key, pair in written.items()}
    named = set(pairs.values())

    def shared(name: str) -> str:
        partner = pairs.get(name, "")
        return min(name, partner) if pairs.get(partner) == name else name

    return {key: shared(pair or key) for key, pair in pairs.items() if pair or key in named}
