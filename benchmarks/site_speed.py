"""Pages, calls and commands with 100,000 synthetic recordings and a million log entries."""

import io
import json
import re
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import requests

from benchmarks.callers import Caller
from benchmarks.clips import FOLDER
from benchmarks.processes import Cost, cost_of
from benchmarks.servers import Postgres, Redis, Site
from benchmarks.targets import Target
from pipeline.media.audio import write_sound
from pipeline.synthetic.vowels import Vowel

RECORDINGS, ENTRIES = 100_000, 1_000_000
REQUESTS, VERDICTS_EACH = 20, 10
CHAIN = (
    "from reviewapp.audit import chain, log;"
    f"assert sum(1 for _ in chain.checked(log.links_after(0), chain.Head())) == {ENTRIES}"
)
METRICS = {"MOTORLENS_METRICS_TOKEN": "for the benchmark"}


def run() -> Iterator[Target]:
    seeded = seeded_folder()
    with TemporaryDirectory() as scratch, Site(Path(scratch, "embedded")) as site:
        shutil.copytree(seeded, site.home)
        yield from measure(site, "SQLite")
    with (
        TemporaryDirectory() as scratch,
        Postgres(durable=True) as database,
        Redis() as broker,
        Site(Path(scratch, "site")) as site,
    ):
        site.environment |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        _command(site, "restore", seeded)
        yield from measure(site, "PostgreSQL")


def seeded_folder() -> Path:
    """Kept for the next run."""
    kept = FOLDER / f"study-of-{RECORDINGS}"
    if not kept.exists():
        FOLDER.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=FOLDER) as scratch:
            site = Site(Path(scratch))
            Caller(site)
            code = f"from benchmarks.seeding import seed; seed({RECORDINGS}, {ENTRIES})"
            site.manage("shell", "--no-imports", "--command", code)
            site.home.rename(kept)
    return kept


def measure(site: Site, name: str) -> Iterator[Target]:
    yield Target(f"{name}, --help, s", _command(site, "--help").wall_s, at_most=0.5)
    chain = _command(site, "shell", "--no-imports", "--command", CHAIN)
    yield Target(f"{name}, the chain of a million entries, s", chain.wall_s, at_most=30)
    yield Target(f"{name}, all of verify, MB", _command(site, "verify").peak_mb, at_most=200)
    site.environment |= METRICS
    code = "from benchmarks.site_pages import describe; describe()"
    known = json.loads(site.manage("shell", "--no-imports", "--command", code))
    site.serve()
    yield from pages(site, known, name)
    _command(site, "doctor")
    yield from _experts_during_an_import(site, known, name)


def pages(site: Site, known: dict[str, Any], name: str) -> Iterator[Target]:
    """Each request follows a colleague's verdict, so that nothing is answered from memory."""
    slowest = {"pages and calls": 0.0, "the dashboard": 0.0}
    colleague = _reviewing(site, known, known["sessions"][-1])
    for reader, paths in known["pages"].items():
        browser = _browser(known["sessions"][int(reader)])
        for path in paths:
            took_ms = []
            token = {"Authorization": f"Bearer {METRICS['MOTORLENS_METRICS_TOKEN']}"}
            for _ in range(REQUESTS):
                next(colleague).raise_for_status()
                start = time.perf_counter()
                answer = browser.get(
                    _address(site, known, path), headers=token if "metrics" in path else {}
                )
                took_ms.append(1000 * (time.perf_counter() - start))
                answer.raise_for_status()
            median, p95 = np.quantile(took_ms, [0.5, 0.95], method="lower")
            shown = re.sub(r"[0-9a-f-]{36}", "ID", path)
            print(f"  {shown:40} median {median:4.0f} ms, p95 {p95:4.0f}, first {took_ms[0]:4.0f}")
            group = "the dashboard" if path.startswith("dashboard") else "pages and calls"
            slowest[group] = max(slowest[group], p95)
    for (group, p95), limit in zip(slowest.items(), (150, 500), strict=True):
        yield Target(f"{name}, {group}, the worst p95 in ms", p95, at_most=limit)


def _experts_during_an_import(site: Site, known: dict[str, Any], name: str) -> Iterator[Target]:
    def review(session: str) -> list[requests.Response]:
        return list(islice(_reviewing(site, known, session), VERDICTS_EACH))

    before = site.sql("SELECT count(*) FROM review_verdict")[0][0]
    importer = Caller(site, (known["study"], known["token"]))
    with ThreadPoolExecutor(len(known["sessions"])) as pool:
        reviews = [pool.submit(review, each) for each in known["sessions"][1:]]
        answers: list[requests.Response] = []
        while not all(each.done() for each in reviews):
            vowel = io.BytesIO()
            vowel.name = "ah.wav"
            write_sound(
                Vowel.draw(disordered=False, seed=len(answers)).render(16_000), vowel, "pcm_s16le"
            )
            said = {
                "filename": vowel.name,
                "kind": "voice",
                "code": f"V{len(answers)}",
                "bulk": "1",
            }
            answers.append(importer.upload(vowel.getvalue(), **said))
    uploads = len(answers)
    answers += [answer for each in reviews for answer in each.result()]
    given = site.sql("SELECT count(*) FROM review_verdict")[0][0] - before
    print(f"  {len(reviews)} experts gave {given} verdicts while {uploads} files were imported.")
    errors = sum(not answer.ok for answer in answers) + len(reviews) * VERDICTS_EACH - given
    yield Target(f"{name}, errors among experts during an import", errors, at_most=0)


def _reviewing(site: Site, known: dict[str, Any], session: str) -> Iterator[requests.Response]:
    browser = _browser(session)
    page = browser.get(_address(site, known, "queue/next/"))
    while True:
        form = {"label": "control", "csrfmiddlewaretoken": browser.cookies["motorlens_csrf"]}
        yield (page := browser.post(page.url, form))


def _command(site: Site, *arguments: str | Path) -> Cost:
    environment = site.environment | {"MOTORLENS_HOME": str(site.home)}
    cost = cost_of(*site.program, *arguments, environment=environment)
    print(f"  {arguments[0]:40} {cost}")
    return cost


def _browser(session: str) -> requests.Session:
    browser = requests.Session()
    browser.cookies["motorlens_session"] = session
    return browser


def _address(site: Site, known: dict[str, Any], path: str) -> str:
    if path.startswith("/"):
        return f"{site.links[0]}{path[1:]}"
    within = f"{'api/' * path.startswith('api:')}studies/{known['study']}"
    return f"{site.links[0]}{within}/{path.removeprefix('api:')}"
