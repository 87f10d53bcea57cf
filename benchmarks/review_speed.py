"""The review page in Chromium, on a real server: moving on, seeking, and an hour's timeline."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.clips import FPS, clip
from benchmarks.targets import Target
from pipeline import archive
from pipeline.media.container import open_media
from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.measurements import simulate_measurement
from pipeline.synthetic.portrait import Portrait
from pipeline.synthetic.vowels import Vowel
from pipeline.synthetic.walks import render_walk
from pipeline.types import Pixels, Progress
from tests.reviewapp.browser import Station
from tests.reviewapp.servers import Site

EACH_KIND = 3
LOOP_S, HOUR_S = 2, 3600
READING_MS = 1500  # Sixty cases an hour leave far longer for the next one to load.
SEEKS = 20
# The keys that are pressed in turn, four a second, while the hour plays.
BROWSING = "++++++nnnnapnnr------"

# From the key to the next case's first frame in motion, with its evidence drawn.
TIME_THE_MOVE = """() => {
  const left = player;
  const frame = () => new Promise(requestAnimationFrame);
  window.moved = new Promise((done) => addEventListener("keydown", async ({ timeStamp }) => {
    const ready = () => window.player && player !== left && player.currentTime > 0;
    while (!ready() || document.querySelector("main[aria-busy]")) await frame();
    done(performance.now() - timeStamp);
  }, { once: true, capture: true }));
}"""
TIME_A_SEEK = """(share) => new Promise((done) => {
  const start = performance.now();
  player.requestVideoFrameCallback(() => done(performance.now() - start));
  player.currentTime = share * player.duration;
})"""
TIME_THE_FRAMES = """() => {
  window.drawn = [];
  requestAnimationFrame(function note(time) { drawn.push(time); requestAnimationFrame(note); });
}"""


def run() -> Iterator[Target]:
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        site = Site(Path(scratch))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        station = Station(site, browser, _furnish, _studies(Path(scratch)))
        try:
            page = station.page(viewport={"width": 1280, "height": 800})
            for study, name in (("queue", "150 s at 720p"), ("hour", "an hour")):
                page.goto(station.case(study))
                yield Target(f"slowest seek in {name}, ms", max(_seeks_ms(page)), at_most=200)
            gaps_ms = _frame_gaps_ms(page)
            slow_ms = float(np.percentile(gaps_ms, 95))
            yield Target("an hour's timeline, 95th percentile frame, ms", slow_ms, at_most=34)
            yield Target("an hour's timeline, longest frame, ms", max(gaps_ms), at_most=200)
            page.goto(station.case("queue"))
            for kind, moves_ms in sorted(_moves_ms(page).items()):
                name = f"verdict to next case playing, slowest of {len(moves_ms)}, {kind}, ms"
                yield Target(name, max(moves_ms), at_most=300)
            assert not station.errors, station.errors
        finally:
            site.press_ctrl_c()


def _seeks_ms(page: Page) -> list[float]:
    page.wait_for_selector("#player")
    page.wait_for_timeout(READING_MS)
    return [page.evaluate(TIME_A_SEEK, share) for share in np.random.default_rng(0).random(SEEKS)]


def _frame_gaps_ms(page: Page) -> list[float]:
    page.keyboard.press("Space")
    page.evaluate(TIME_THE_FRAMES)
    for key in BROWSING:
        page.keyboard.press(key)
        page.wait_for_timeout(250)
    return list(np.diff(page.evaluate("drawn")))


def _moves_ms(page: Page) -> dict[str, list[float]]:
    moves_ms = defaultdict(list)
    while page.locator("#following").count():
        page.keyboard.press("1")
        page.wait_for_timeout(READING_MS)
        page.evaluate(TIME_THE_MOVE)
        page.keyboard.press("Enter")
        move_ms = page.evaluate("moved")
        moves_ms[page.evaluate("transport.dataset.kind")].append(move_ms)
    return moves_ms


def _studies(folder: Path) -> dict[str, list[tuple[str, Path]]]:
    queue = []
    for n in range(EACH_KIND):
        face = clip("review-720p", partial(_faces, (1280, 720)), 3, 150 + LOOP_S * n)
        walk, vowel = folder / f"{n}.mp4", folder / f"{n}.wav"
        render_walk(walk, "control", n, steps=10, passes=1)
        Vowel.draw(disordered=False, seed=n).write(vowel)
        queue += [("tics", face), ("gait", walk), ("voice", vowel)]
    hour = clip("review-360p", partial(_faces, (640, 360)), 0.4, HOUR_S)
    return {"queue": queue, "hour": [("tics", hour)]}


def _faces(size: tuple[int, int]) -> Iterator[Pixels]:
    rng = np.random.default_rng(0)
    behaviour = Behaviour.draw(Habits.draw("tourette", rng), LOOP_S, rng)
    return map(Portrait(size).draw, behaviour.controls(np.arange(LOOP_S * FPS) / FPS))


def _furnish(studies: object) -> None:
    """Runs inside the site. The tic measurements are simulated, to spare tracking for an hour."""
    from reviewapp.assessments.tics import Tics
    from tests.reviewapp.stations import furnish

    def simulate(_: Tics, recording: Path, target: Path, progress: Progress) -> None:
        with open_media(recording) as container:
            duration_s = (container.duration or 0) // 10**6
        rng = np.random.default_rng(duration_s)
        behaviour = Behaviour.draw(Habits.draw("tourette", rng), duration_s, rng)
        archive.save(target, simulate_measurement(behaviour, rng))

    with patch.object(Tics, "measure", simulate):
        furnish(studies)
