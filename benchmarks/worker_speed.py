"""Uploads and workers beside the bare pipeline, on synthetic recordings."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.callers import Caller
from benchmarks.processes import cost_of, peak_mb
from benchmarks.servers import Site, wait_for
from benchmarks.targets import Target
from benchmarks.tic_speed import SEGMENT_S, face_clip
from pipeline.media.audio import write_sound
from pipeline.synthetic.vowels import Vowel

COHORT = 6
LARGE_BYTES = 5 * 10**9
UNFINISHED = "SELECT id FROM analysis_job WHERE state IN ('queued', 'running')"


def run() -> Iterator[Target]:
    with TemporaryDirectory() as name:
        scratch, clip = Path(name), face_clip(480, SEGMENT_S)
        (folder := scratch / "cohort").mkdir()
        cohort = [_padded(clip, folder / f"{n}.mp4", 8 + n) for n in range(COHORT + 2)]
        warming, cohort = cohort[COHORT:], cohort[:COHORT]

        bare_s = cost_of(sys.executable, "manage.py", "analyze", *cohort, "--kind=tics").wall_s
        with Site(scratch / "served") as site:
            caller = Caller(site)
            site.serve()
            wait_for(lambda: len(site.sql("SELECT id FROM analysis_worker")) == 3)
            served_s = _through(caller, cohort)
            print(f"  {COHORT} clips of 150 s: bare {bare_s:.1f} s, served {served_s:.1f} s")
            yield Target("workers' share of the bare throughput", bare_s / served_s, at_least=0.85)
            yield _vowels(caller, scratch)
            yield _large_upload(caller, _padded(clip, scratch / "large.mp4", LARGE_BYTES))

        one_s, two_s = (_on_cores(scratch / f"{n} cores", n, warming, cohort[:4]) for n in (1, 2))
        print(f"  4 clips: one worker on one core {one_s:.1f} s, two on a core each {two_s:.1f} s")
        yield Target("two workers, times one", one_s / two_s, at_least=1.8)


def _padded(clip: Path, target: Path, padding: int) -> Path:
    """With an MP4 box that holds nothing, so that the copies differ. The file is sparse."""
    with target.open("wb") as file:
        file.write(clip.read_bytes())
        file.write((1).to_bytes(4) + b"free" + (16 + padding).to_bytes(8))
        file.truncate(file.tell() + padding)
    return target


def _through(caller: Caller, files: Sequence[Path], kind: str = "tics", only: str = "") -> float:
    start = time.perf_counter()
    for path in files:
        with path.open("rb") as file:
            said = {"filename": path.name, "kind": kind, "code": path.stem}
            caller.upload(file, path.stat().st_size, **said).raise_for_status()
    wait_for(lambda: not caller.site.sql(UNFINISHED + only), 600)
    return time.perf_counter() - start


def _vowels(caller: Caller, scratch: Path) -> Target:
    took_s = []
    for number in range(5):
        path = scratch / f"vowel-{number}.wav"
        write_sound(Vowel(duration_s=5 + number / 100).render(48_000), path, "pcm_s16le")
        _through(caller, [path], "voice")
        latest = "SELECT started_at, ended_at FROM analysis_job WHERE task = 'analysis' ORDER BY 2"
        start, end = map(datetime.fromisoformat, caller.site.sql(latest)[-1])
        took_s.append((end - start).total_seconds())
    return Target("a 5 s vowel in a warm worker, median s", median(took_s[1:]), at_most=0.5)


def _large_upload(caller: Caller, path: Path) -> Target:
    assert caller.site.server
    web = [p for p in caller.site.server.children(recursive=True) if "gunicorn" in p.cmdline()]
    before = max(peak_mb(process.pid) for process in web)
    start = time.perf_counter()
    with path.open("rb") as file:
        said = {"filename": path.name, "kind": "tics", "code": "large"}
        caller.upload(file, path.stat().st_size, **said).raise_for_status()
    print(f"  5 GB uploaded, hashed and stored in {time.perf_counter() - start:.0f} s")
    grown = max(peak_mb(process.pid) for process in web) - before
    return Target("a 5 GB upload, growth of the web server's peak MB", grown, at_most=50)


def _on_cores(folder: Path, count: int, warming: Sequence[Path], cohort: Sequence[Path]) -> float:
    with Site(folder) as site:
        caller, program = Caller(site), site.program
        site.serve("--no-workers")
        for core in sorted(os.sched_getaffinity(0))[:count]:
            site.program = ["taskset", "-c", str(core), *program]
            site.start("worker", "analysis")
        wait_for(lambda: len(site.sql("SELECT id FROM analysis_worker")) == count)
        _through(caller, warming[:count], only=" AND task = 'analysis'")
        return _through(caller, cohort, only=" AND task = 'analysis'")
