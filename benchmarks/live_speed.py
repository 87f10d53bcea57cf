"""Five minutes of a 720p camera, sent at its own pace to a real server while others open pages."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any
from urllib.parse import urljoin

import av
import numpy as np
import requests

from benchmarks.clips import FOLDER, FPS, clip
from benchmarks.gait_speed import STEPS
from benchmarks.processes import CORES
from benchmarks.servers import Site
from benchmarks.targets import Target
from benchmarks.tic_speed import face_clip
from pipeline.synthetic.walker import Gait
from pipeline.synthetic.walks import Actor, Camera, pictures, to_and_fro

DURATION_S = 300
LOOP_S = 10
SIZE = (1280, 720)
# As static/js/live-take.js and live-devices.js have them.
CHUNK_S, GLANCE_S, MBIT_S = 0.2, 0.15, 4
PAGE_EVERY_S = 0.5
SETTLING_S = 3
CSRF = "x" * 32


@dataclass(frozen=True)
class Visitor:
    site: str
    study: str
    session: str

    def ask(self, method: str, path: str, data: Any = None, **headers: str) -> requests.Response:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        response = requests.request(
            method,
            urljoin(self.site, path),
            data=data,
            headers=named | {"X-CSRFToken": CSRF},
            cookies={"motorlens_session": self.session, "motorlens_csrf": CSRF},
            timeout=60,
        )
        response.raise_for_status()
        return response


def run() -> Iterator[Target]:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    cameras = {"tics": _as_webm(face_clip(720, LOOP_S)), "gait": _as_webm(_walk_clip())}
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.serve()
        study, *sessions = site.call(furnish).split()
        coordinator, colleague = (Visitor(site.links[0], study, each) for each in sessions)
        for kind, loop in cameras.items():
            glances, pages_s = _record(coordinator, colleague, kind, _chunks(loop))
            lag_s = np.array(
                [now_s - (g["results"] or {"time_s": 0})["time_s"] for now_s, g in glances]
            )
            first, *_, last = np.array_split(lag_s, 5)
            dropping = 100 * np.mean([glance["dropping"] for _, glance in glances])
            print(f"  {kind}: median lag {np.median(lag_s):.2f} s, {len(pages_s)} pages")
            # Were the person lost, there would be less to do.
            usable = glances[-1][1]["usable"] / DURATION_S
            yield Target(f"{kind}, seconds or strides counted a second", usable, at_least=0.8)
            yield Target(f"{kind}, % of the time with frames passed over", dropping, at_most=1)
            yield Target(f"{kind}, longest lag of the results, s", lag_s.max(), at_most=2)
            growth_s = float(np.median(last) - np.median(first))
            yield Target(f"{kind}, lag in the last fifth less the first, s", growth_s, at_most=0.2)
            page_ms = 1000 * float(np.quantile(pages_s, 0.95))
            yield Target(f"{kind}, a colleague's pages, 95th percentile, ms", page_ms, at_most=150)


def _record(
    coordinator: Visitor, colleague: Visitor, kind: str, chunks: list[bytes]
) -> tuple[list[tuple[float, Any]], list[float]]:
    """Each glance with the camera's time when it was fetched, and how long each page took."""
    form = {"kind": kind, "code": "P1", "filename": "take.webm"}
    take = coordinator.ask("POST", f"{coordinator.study}recordings/record/takes/", form).json()
    while coordinator.ask("GET", take["glance"]).json()["state"] == "starting":
        time.sleep(GLANCE_S)
    began, done = time.monotonic(), Event()

    def look() -> Iterator[tuple[float, Any]]:
        time.sleep(SETTLING_S)
        while not done.wait(GLANCE_S):
            glance = coordinator.ask("GET", take["glance"]).json()["glance"]
            yield time.monotonic() - began, glance

    def browse() -> Iterator[float]:
        while not done.is_set():
            for page in ("recordings/", "queue/", "dashboard/", "participants/"):
                asked = time.monotonic()
                colleague.ask("GET", colleague.study + page)
                yield time.monotonic() - asked
                done.wait(PAGE_EVERY_S)

    tus = {"Tus_Resumable": "1.0.0", "Content_Type": "application/offset+octet-stream"}
    with ThreadPoolExecutor(2) as pool:
        glances, pages_s = pool.submit(lambda: [*look()]), pool.submit(lambda: [*browse()])
        try:
            offset = 0
            for number, chunk in enumerate(chunks, start=1):
                time.sleep(max(began + number * CHUNK_S - time.monotonic(), 0))
                coordinator.ask("PATCH", take["upload"], chunk, Upload_Offset=str(offset), **tus)
                offset += len(chunk)
        finally:
            done.set()
    coordinator.ask("DELETE", take["upload"])  # Its analysis would compete with the next take.
    return glances.result(), pages_s.result()


def _walk_clip() -> Path:
    landmarks, _ = to_and_fro(Gait(), STEPS, passes=1, fps=FPS)
    actor = Actor(landmarks[[*range(len(landmarks)), *[-1] * FPS][: LOOP_S * FPS]])
    return clip("synthetic-walk-720p", lambda: pictures([actor], Camera(SIZE, FPS)), MBIT_S, LOOP_S)


def _as_webm(source: Path) -> Path:
    """VP8, as a browser encodes it. Kept for the next run."""
    if not (path := FOLDER / f"{source.stem}.webm").exists():
        draft, options = path.with_suffix(".draft"), {"deadline": "realtime", "cpu-used": "8"}
        with av.open(source) as original, av.open(draft, "w", "webm") as output:
            stream: Any = output.add_stream("libvpx", FPS, options, bit_rate=MBIT_S * 10**6)
            stream.cctx.width, stream.cctx.height = SIZE
            for frame in original.decode(video=0):
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))
        draft.replace(path)
    return path


def _chunks(loop: Path) -> list[bytes]:
    """The loop repeated for the whole length, in the pieces that a recorder would hand over."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "take.webm")
        with av.open(path, "w", container_options={"live": "1"}) as output:
            stream = None
            for start_s in range(0, DURATION_S, LOOP_S):
                with av.open(loop) as once:
                    stream = stream or output.add_stream_from_template(once.streams.video[0])
                    for packet in once.demux(video=0):
                        if packet.pts is not None:
                            packet.pts = packet.dts = packet.pts + 1000 * start_s
                            packet.stream = stream
                            output.mux(packet)
        with av.open(path) as whole:
            starts = [packet.pos or 0 for packet in whole.demux(video=0) if packet.size]
        content, step = path.read_bytes(), round(CHUNK_S * FPS)
    edges = [0, *starts[step::step], len(content)]
    return [content[start:stop] for start, stop in pairwise(edges)]


def furnish() -> None:
    """Run inside the site. Prints a study's address, and two sessions."""
    from django.conf import settings
    from django.test import Client

    from reviewapp.accounts.credentials import create_account
    from reviewapp.accounts.models import User
    from reviewapp.studies.models import Study
    from reviewapp.studies.setup import create_study

    create_account(user := User(name="Benchmark", email="benchmark@example.org"))
    print(f"/studies/{create_study(Study(name='Benchmark'), user).id}/")
    for client in (Client(), Client()):
        client.force_login(user)
        print(client.cookies[settings.SESSION_COOKIE_NAME].value)
