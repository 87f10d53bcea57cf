"""How a file is known by its content."""

import hashlib
from pathlib import Path

SAMPLES, SAMPLE_BYTES = 16, 1 << 16


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint_of(path: Path) -> str:
    """The digest of the size and of evenly spaced samples, which a browser can take at once.

    static/js/tus.js takes the same.
    """
    size = path.stat().st_size
    digest = hashlib.sha256(f"{size}\n".encode())
    with path.open("rb") as file:
        for sample in range(SAMPLES):
            file.seek(sample * max(size - SAMPLE_BYTES, 0) // (SAMPLES - 1))
            digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()
