"""When two participant codes are the same."""

import unicodedata


def key_of(code: str) -> str:
    return unicodedata.normalize("NFKC", code).casefold()
