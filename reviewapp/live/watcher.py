"""The process that watches one growing upload, and keeps its latest glance in a small file.

It needs no database. It ends with its upload, or with the web process that started it.
"""

import json
import os
import signal
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any

from pipeline.errors import InputError
from reviewapp.logs import keep_private

NICENESS = 5  # Other people's pages come first.
LONGEST_SILENCE_S = 120


def publish(status: Path, state: str, glance: dict[str, Any] | None = None) -> None:
    """Replace the file whole, so that no reader gets half of it."""
    draft = status.with_suffix(".draft")
    draft.write_text(json.dumps({"state": state, "glance": glance}, allow_nan=False))
    draft.replace(status)


def watch(
    kind: str, model: str, source: str, status: str, max_lag_s: float, with_results: bool
) -> None:
    from models.files import ModelFile
    from pipeline.media.live import Feed
    from reviewapp.assessments import ASSESSMENTS

    glance = None
    with suppress(InputError, FileNotFoundError):  # Storing it will say what is wrong.
        feed = Feed(Path(source), partial(_has_ended, source, Path(source).stat()), max_lag_s)
        for glance in ASSESSMENTS[kind].watch(feed, ModelFile.at(kind, Path(model))):
            if not with_results:
                glance["results"] = None
            publish(Path(status), "watching", glance)
    publish(Path(status), "ended", glance)


def _has_ended(source: str, at_first: os.stat_result) -> bool:
    try:
        now = Path(source).stat()
    except FileNotFoundError:
        return True
    # A chunk that comes too late leaves an empty file of the same name.
    return not os.path.samestat(now, at_first) or time.time() - now.st_mtime > LONGEST_SILENCE_S


def _exit_with_parent() -> None:
    os.read(0, 1)  # Returns when the other end of the pipe closes, however its owner died.
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    keep_private()
    os.nice(NICENESS)
    Thread(target=_exit_with_parent, daemon=True).start()
    watch(**json.loads(sys.argv[1]))
