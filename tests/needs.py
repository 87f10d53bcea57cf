"""What a test may find missing on a developer's machine, but never in CI."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def need(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def shared(name):
    """A file or folder of the public data, which is kept beside the checkout."""
    path = ROOT.parent / "shared" / "data" / name
    need(path.exists(), f"../shared/data/{name}")
    return path


def peer_python():
    """The interpreter that has MediaPipe itself."""
    path = ROOT / ".venv-peer" / "bin" / "python"
    need(path.exists(), "MediaPipe 0.10.21, from `make peer`")
    return path
