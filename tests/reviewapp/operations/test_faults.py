"""200 recordings and their verdicts, while everything that can fail does."""

import io
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import psutil
import pytest
import redis
import requests

from benchmarks.callers import Caller
from benchmarks.servers import wait_for
from tests.needs import need
from tests.pipeline.gait.tables import stride_rows, write_table

RECORDINGS = 200


@pytest.fixture
def small_disk(site):
    """The data folder, on a disk that can really be filled."""
    site.home.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=128m,mode=700", "tmpfs", site.home]
    need(os.geteuid() == 0 and not subprocess.run(command).returncode, "the right to mount a tmpfs")
    yield site.home
    subprocess.run(["umount", "--lazy", site.home], check=True)


def kill(process):
    with suppress(psutil.NoSuchProcess):
        process.kill()


class Clinic:
    """Sends each thing again until it is acknowledged, and remembers what was."""

    def __init__(self, caller):
        self.caller, self.uploads, self.verdicts, self.refusals = caller, [], set(), set()
        self.allowed, self.ended = 0, Event()

    def upload_all(self):
        for number in range(RECORDINGS):
            content = write_table(io.BytesIO(), stride_rows(count=20, seed=number)).getvalue()
            wait_for(lambda number=number: number < self.allowed or self.ended.is_set(), 300)
            while not (self.ended.is_set() or self._upload(content, f"P{number}")):
                time.sleep(0.2)

    def _upload(self, content, code):
        with suppress(requests.RequestException):
            answer = self.caller.upload(content, filename="walk.ts", kind="gait", code=code)
            if page := answer.headers.get("Recording-Page") or answer.json().get("url"):
                self.uploads.append(page.split("/")[-2].replace("-", ""))
                return True
            self.refusals.add(answer.json()["code"])
        return False

    def review(self):
        while not self.ended.wait(0.2):
            with suppress(requests.RequestException):
                for case in self.caller.get("queue?limit=2"):
                    path = f"cases/{case['id']}/verdicts"
                    answer = self.caller.call("POST", path, json={"label": "control"})
                    if answer.ok:
                        self.verdicts.add(answer.json()["id"].replace("-", ""))


@pytest.mark.parametrize("kind", ["embedded", "site"])
def test_nothing_that_was_acknowledged_is_lost(kind, small_disk, site, request):
    site.environment |= {"DATABASE_URL": "", "REDIS_URL": "", "MOTORLENS_LEASE_S": "3"}
    if kind == "site":
        database, broker = map(request.getfixturevalue, ("postgres", "broker"))
        site.environment |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
    clinic = Clinic(Caller(site))
    site.serve()
    second = site.start("worker", "analysis")

    def kill_the_workers():
        nonlocal second
        for process in (second, *(p for p in site.server.children() if "analysis" in p.cmdline())):
            kill(process)
        second = site.start("worker", "analysis")

    def kill_the_web_server():
        for process in site.server.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if "gunicorn" in process.cmdline():
                    kill(process)

    def fill_the_disk():
        with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(1 << 20))
        clinic.allowed += 1
        wait_for(lambda: "disk_full" in clinic.refusals)
        time.sleep(2)
        (small_disk / "ballast").unlink()

    def restart(server):
        server.stop()
        time.sleep(1)
        server.start()

    faults = [kill_the_workers, kill_the_web_server, fill_the_disk, kill_the_workers]
    if kind == "site":
        faults += [
            redis.from_url(broker.url).flushall,
            lambda: restart(broker),
            lambda: restart(database),
        ]

    def unfinished():
        return site.sql("SELECT id FROM analysis_job WHERE state IN ('queued', 'running')")

    with ThreadPoolExecutor(2) as pool:
        work = [pool.submit(clinic.upload_all), pool.submit(clinic.review)]
        try:
            for fault in faults:  # Each strikes in the middle of a batch.
                clinic.allowed += RECORDINGS // len(faults) - 1
                wait_for(lambda: len(clinic.uploads) >= clinic.allowed - 10, 120)
                wait_for(lambda: site.sql("SELECT id FROM review_case"), 120)
                fault()
            clinic.allowed = RECORDINGS
            work[0].result(120)
            wait_for(lambda: not unfinished(), 120)
        finally:
            clinic.ended.set()
        work[1].result()

    outcomes = site.sql(
        "SELECT recording_id, state, error_code,"
        " (SELECT count(*) FROM analysis_measurement m WHERE m.recording_id = j.recording_id),"
        " (SELECT count(*) FROM review_case c WHERE c.recording_id = j.recording_id)"
        " FROM analysis_job j WHERE task = 'analysis'"
    )
    assert sorted(clinic.uploads) == sorted(recording for recording, *_ in outcomes)
    assert len(outcomes) == RECORDINGS
    named = {("done", "", 1, 1), ("failed", "disk_full", 0, 0), ("failed", "crashed", 0, 0)}
    assert {outcome[1:] for outcome in outcomes} <= named
    assert sum(state == "done" for _, state, *_ in outcomes) > 0.95 * RECORDINGS
    assert len(clinic.verdicts) > 10
    assert clinic.verdicts <= {verdict for (verdict,) in site.sql("SELECT id FROM review_verdict")}
    assert "Everything matches" in site.manage("verify")
