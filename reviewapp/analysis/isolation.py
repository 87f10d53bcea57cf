"""Running `child` from a worker: watching its progress, and killing it when it stalls."""

import json
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from django.conf import settings

from pipeline.errors import InputError
from pipeline.types import Progress
from reviewapp.assessments.base import Assessment

HEARTBEAT_S = 0.5


class CrashError(Exception):
    """The child ended without an answer."""


def run_child(
    task: str, assessment: Assessment, source: str, folder: Path, heartbeat: Progress
) -> Any:
    """Return the child's answer. `heartbeat` is called steadily, and may raise to kill it."""
    request = {
        "task": task,
        "assessment": f"{type(assessment).__module__}:{type(assessment).__name__}",
        "source": source,
        "folder": str(folder),
    }
    with subprocess.Popen(
        [sys.executable, "-m", "reviewapp.analysis.child"],
        cwd=settings.PACKAGE.parent,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,  # Ctrl-C is for the worker to handle.
    ) as child:
        assert child.stdin
        assert child.stdout
        lines: SimpleQueue[str] = SimpleQueue()
        reader = Thread(target=_forward, args=(child.stdout, lines))
        reader.start()
        try:
            print(json.dumps(request), file=child.stdin, flush=True)
            return _await_answer(lines, heartbeat)
        finally:
            child.kill()
            reader.join()


def _forward(pipe: Iterable[str], lines: SimpleQueue[str]) -> None:
    for line in pipe:
        lines.put(line)
    lines.put("")


def _await_answer(lines: SimpleQueue[str], heartbeat: Progress) -> Any:
    progress = 0.0
    heard_at = beat_at = time.monotonic()
    while time.monotonic() - heard_at < settings.JOB_STALL_S:
        with suppress(Empty):
            line = lines.get(timeout=HEARTBEAT_S)
            if not line.endswith("\n"):
                raise CrashError
            message, heard_at = json.loads(line), time.monotonic()
            if "error" in message:
                raise InputError(*message["error"])
            if "answer" in message:
                return message["answer"]
            progress = message["progress"]
        if time.monotonic() - beat_at >= HEARTBEAT_S:
            heartbeat(progress)
            beat_at = time.monotonic()
    raise InputError("stalled", f"The work made no progress for {settings.JOB_STALL_S:g} seconds.")
