"""`analyze --camera`: recording with live results on standard error. Needs no database."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from models.files import ModelFile
from pipeline.media.capture import capturing
from reviewapp.analysis.reports import printable
from reviewapp.assessments.base import Assessment
from reviewapp.assessments.glances import LiveProtocol
from reviewapp.formats import clock

LINE_EVERY_S = 1
LEVELS = "▁▂▃▄▅▆▇█"
STRIP_BARS = 20


@contextmanager
def recorded(
    source: str, assessment: Assessment, model: ModelFile, keep_in: Path | None
) -> Iterator[Path]:
    """Record until there is enough, the source ends, or Ctrl-C, and then give the file."""
    assert assessment.live
    protocol = assessment.live
    with TemporaryDirectory() as scratch:
        folder = keep_in or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{assessment.kind}-{datetime.now().astimezone():%Y%m%d-%H%M%S}.mkv"
        with (
            capturing(source, path, picture=protocol.picture) as feed,
            suppress(KeyboardInterrupt),
        ):
            _say(*protocol.steps, "Recording. Ctrl-C stops it early.")
            _narrate(assessment.watch(feed, model), protocol)
        if keep_in:
            _say(f"The recording is kept as {printable(path)}")
        yield path


def _narrate(glances: Iterable[dict[str, Any]], protocol: LiveProtocol) -> None:
    advised: list[str] = []
    due_s = LINE_EVERY_S
    for glance in glances:
        advice = [each["message"] for each in glance["advice"]]
        _say(*(f"  ! {message}" for message in advice if message not in advised))
        advised = advice
        done = glance["usable"] >= protocol.enough or glance["time_s"] >= protocol.longest_s
        if done or glance["time_s"] >= due_s:
            due_s = int(glance["time_s"]) + LINE_EVERY_S
            _say("  ".join(_status(glance, protocol)))
        if done:
            return


def _status(glance: dict[str, Any], protocol: LiveProtocol) -> Iterator[str]:
    yield f"{clock(glance['time_s'])}  {glance['usable']:g} of {protocol.enough} {protocol.unit}"
    if not (results := glance["results"]):
        return
    if protocol.strip and results["bars"]:
        yield "".join(_level(b["value"], protocol.strip.top) for b in results["bars"][-STRIP_BARS:])
    yield from (f"{each['name']} {each['probability']:.2f}" for each in results["likeliest"])
    yield from (f"[{each['name']} {each['value']}]" for each in results["explained"])


def _level(value: float | None, top: float) -> str:
    return "·" if value is None else LEVELS[min(int(len(LEVELS) * value / top), len(LEVELS) - 1)]


def _say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)
