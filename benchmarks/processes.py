"""What a whole process costs, from start to exit."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

ROOT = Path(__file__).resolve().parent.parent
PEER_PYTHON = ROOT / ".venv-peer" / "bin" / "python"
PEERS = ROOT / "benchmarks" / "peers"
CORES = 2


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float
    output: str

    def __str__(self) -> str:
        return f"{self.wall_s:6.2f} s wall {self.cpu_s:6.2f} s CPU {self.peak_mb:5.0f} MB"


def cost_of(*command: str | Path, environment: Mapping[str, str] | None = None) -> Cost:
    """Run a command on two cores. Linux only."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    start, peak = time.perf_counter(), 0.0
    with (
        TemporaryFile("w+") as errors,
        subprocess.Popen(
            command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):
        assert process.stdout
        with ThreadPoolExecutor(1) as pool:
            reading = pool.submit(process.stdout.read)
            while not wait([reading], timeout=0.05).done:
                peak = max(peak, peak_mb(process.pid))
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        if status:
            errors.seek(0)
            raise RuntimeError(f"{command} failed: {errors.read()[-1000:]}")
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, peak, reading.result())


def peak_mb(pid: int) -> float:
    """The most that a running process has held. `ru_maxrss` would count its parent's too."""
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def cost_of_analysis(recording: Path, kind: str) -> Cost:
    return cost_of(sys.executable, "manage.py", "analyze", recording, "--kind", kind, "--json")
