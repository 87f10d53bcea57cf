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
JOBS_PER_CHILD = 200  # Bounds whatever a library leaks.


class CrashError(Exception):
    """The child ended without an answer."""


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-m", "reviewapp.analysis.child"],
            cwd=settings.PACKAGE.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            process_group=0,  # Ctrl-C is for the worker to handle.
        )
        self.lines: SimpleQueue[str] = SimpleQueue()
        self.jobs = 0
        self._reader = Thread(target=_forward, args=(self.process.stdout, self.lines), daemon=True)
        self._reader.start()

    def stop(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()
            self._reader.join()


_warm: list[_Child] = []


def run_child(
    task: str,
    assessment: Assessment,
    source: str,
    folder: Path,
    heartbeat: Progress,
    **arguments: object,
) -> Any:
    """Return the child's answer. `heartbeat` is called steadily, and may raise to kill it."""
    request = {
        "task": task,
        "assessment": f"{type(assessment).__module__}:{type(assessment).__name__}",
        "source": source,
        "folder": str(folder),
        "arguments": arguments,
    }
    return _ask(request, heartbeat)


def retire_child() -> None:
    while _warm:
        _warm.pop().stop()


def _ask(request: dict[str, Any], heartbeat: Progress) -> Any:
    if any(each.jobs >= JOBS_PER_CHILD or each.process.poll() is not None for each in _warm):
        retire_child()
    child = _warm.pop() if _warm else _Child()
    try:
        print(json.dumps(request), file=child.process.stdin, flush=True)
        answer = _await_answer(child.lines, heartbeat)
    except BaseException:
        child.stop()  # Whatever a bad file did to it must not touch the next.
        raise
    child.jobs += 1
    _warm.append(child)
    return answer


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
