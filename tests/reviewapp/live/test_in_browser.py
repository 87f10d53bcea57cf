"""Recording from outside: a real server and its workers, and Chromium with fake devices."""

import json
import os
import shutil
import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.servers import wait_for
from pipeline.media.audio import read_sound
from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.portrait import Portrait
from pipeline.synthetic.vowels import Vowel
from pipeline.synthetic.walks import GAITS, Actor, Camera, pictures, to_and_fro
from reviewapp.live.takes import SILENCE_S
from tests.needs import need
from tests.reviewapp.browser import PATIENCE_MS, Station, axe_findings, go, press
from tests.reviewapp.servers import Site
from tests.reviewapp.stations import furnish

FPS = 30  # Chromium plays Motion JPEG at no other.


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    need(shutil.which("chromium"), "Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    site = Site(tmp_path_factory.mktemp("site"))
    site.environment["MOTORLENS_LIVE_LAG_S"] = "600"  # On a loaded machine: lag, and drop nothing.
    with sync_playwright() as playwright:
        station = Station(site, None, furnish, {"Pilot": []})
        station.chromium = playwright.chromium
        yield station
    assert site.press_ctrl_c() == []
    assert "Traceback" not in site.output.read_text()


@contextmanager
def recording_page(station, kind, *flags, allowed=True):
    """The page, which notes in `page.glances` where it asks about its takes."""
    flags = [*flags, "--use-fake-device-for-media-stream"]
    flags.append("--use-fake-ui-for-media-stream" + ("" if allowed else "=deny"))
    with station.chromium.launch(executable_path=shutil.which("chromium"), args=flags) as browser:
        station.browser = browser
        page = station.page(user=0, viewport={"width": 1280, "height": 800})
        page.set_default_timeout(PATIENCE_MS)
        page.glances = []
        page.on("request", lambda r: "/takes/" in r.url and page.glances.append(r.url))
        page.goto(station.address("Pilot", f"recordings/record/?kind={kind}"))
        yield page
    assert station.errors == []


def camera(path, rgb_pictures):
    path.write_bytes(
        b"".join(cv2.imencode(".jpg", p[..., ::-1])[1].tobytes() for p in rgb_pictures)
    )
    return f"--use-file-for-fake-video-capture={path}"


def record(page, code):
    page.get_by_label("Participant").fill(code)
    press(page, "Start recording")
    expect(page.get_by_role("timer")).to_be_visible()


def last_results(page):
    expect(page.get_by_role("link", name="Open the recording")).to_be_visible()
    wait_for(lambda: page.request.get(page.glances[-1]).json()["state"] == "ended")
    return page.request.get(page.glances[-1]).json()["glance"]["results"]


def stored(station, code):
    """The evidence and the findings of this participant's case, once it has been opened."""
    query = f"""
        SELECT evidence, quality FROM review_case
        JOIN analysis_prediction ON analysis_prediction.id = prediction_id
        JOIN studies_participant ON studies_participant.id = participant_id
        JOIN review_sighting ON case_id = review_case.id AND review_sighting.mode = 'assisted'
        WHERE code = '{code}'"""
    ((evidence, quality),) = wait_for(lambda: station.site.sql(query))
    return json.loads(evidence), {finding["code"] for finding in json.loads(quality)}


def outlast_the_silence(station):
    """Age the take that is under way, until the server has finished it."""
    (sent,) = (path for path in (station.site.home / "uploads").iterdir() if path.stat().st_size)

    def is_finished():
        with suppress(FileNotFoundError):
            return os.utime(sent, (time.time() - SILENCE_S["live"],) * 2)
        return True

    wait_for(is_finished)


def test_tics_from_the_checks_to_the_stored_case(station, tmp_path):
    rng = np.random.default_rng(0)
    behaviour = Behaviour.draw(replace(Habits.draw("tourette", rng), bouts_per_min=20), 5, rng)
    there = list(map(Portrait((320, 240)).draw, behaviour.controls(np.arange(5 * FPS) / FPS)))
    with recording_page(station, "tics", camera(tmp_path / "f.mjpeg", there + there[::-1])) as page:
        press(page, "Turn on the camera")
        expect(page.locator("#outline path[d^='M']")).to_have_count(2)
        expect(page.locator("#results")).to_be_hidden()
        record(page, "T1")
        page.context.set_offline(True)
        expect(page.get_by_text("The server cannot be reached")).to_be_visible()
        page.context.set_offline(False)
        page.wait_for_timeout(8000)
        press(page, "Stop and save")
        live = [bar["value"] for bar in last_results(page)["bars"]]
        expect(page.locator("#live-strip rect")).to_have_count(len(live))
        assert axe_findings(page) == []

        evidence, findings = stored(station, "T1")
        go(page, "Open the recording")
        expect(page.locator("video#player")).to_have_js_property("readyState", 4)
    proportion = np.mean([p >= 0.5 for p in live if p is not None])
    assert len(live) >= 8
    assert 0 < proportion < 1
    assert proportion == pytest.approx(evidence["scores"]["tic_proportion"], abs=0.1)
    assert not findings & {"truncated", "damaged"}
    assert list((station.site.home / "uploads").iterdir()) == []
    assert station.site.sql("SELECT id FROM uploads_upload WHERE purpose = 'rehearsal'") == []


def test_gait_gives_the_stored_strides(station, tmp_path):
    landmarks, events = to_and_fro(GAITS["als"], 12, 1, FPS)
    strikes = [round(FPS * event.time_s) for event in events if event.type == "heel_strike"]
    # Whole strides, so that the walk goes on as the camera loops.
    walk = pictures([Actor(landmarks[strikes[3] : strikes[9]])], Camera((320, 288)))
    with recording_page(station, "gait", camera(tmp_path / "walk.mjpeg", walk)) as page:
        page.get_by_label("Microphone").select_option("No sound")
        record(page, "G1")
        page.wait_for_timeout(8000)
        press(page, "Stop and save")
        live = last_results(page)
        expect(page.locator("#likeliest progress")).to_have_count(2)
        evidence, _ = stored(station, "G1")
    assert live["likeliest"][0]["name"] == "ALS"
    assert live["explained"][0]["name"] == "ALS: Months since diagnosis"
    assert len(live["bars"]) >= 4
    assert abs(len(live["bars"]) - len(evidence["strides"])) <= 1
    pairs = [
        (bar["value"], stride["stride_s"])
        for bar in live["bars"]
        for stride in evidence["strides"]
        if abs(bar["start_s"] - stride["start_s"]) < 0.1
    ]
    assert len(pairs) >= len(live["bars"]) - 1
    assert np.abs(np.diff(pairs)).mean() <= 0.03


def test_voice_stops_at_enough_and_a_take_that_breaks_off_is_kept(station, tmp_path):
    Vowel(duration_s=30, tremor_semitones=0.1).write(tmp_path / "ah.wav")
    microphone = f"--use-file-for-fake-audio-capture={tmp_path / 'ah.wav'}"
    with recording_page(station, "voice", microphone) as page:
        record(page, "V1")
        live = {figure["name"]: figure["value"] for figure in last_results(page)["figures"]}
        expect(page.get_by_text("That is enough.")).to_be_visible()
        evidence, _ = stored(station, "V1")
        assert live["Median pitch"] == f"{evidence['features']['pitch_median_hz']:.0f} Hz"
        assert live["Median pitch"] == "120 Hz"
        assert evidence["vowel"]["end_s"] - evidence["vowel"]["start_s"] >= 5

        page.get_by_label("Stop when there is enough").uncheck()
        record(page, "V2")
        expect(page.get_by_text("Median pitch")).to_be_visible()
        page.context.set_offline(True)
        outlast_the_silence(station)
        page.context.set_offline(False)
        expect(page.locator("#problem")).to_contain_text("only the first part was saved")
        with page.expect_download() as download:
            go(page, "Save the whole recording on this computer")
        assert read_sound(download.value.path()).duration_s > 1

        record(page, "V3")
        expect(page.get_by_text("Median pitch")).to_be_visible()
    outlast_the_silence(station)
    for code in ("V2", "V3"):
        evidence, findings = stored(station, code)
        assert round(evidence["features"]["pitch_median_hz"]) == 120
        assert "truncated" not in findings


def test_a_refused_camera_and_an_insecure_page_are_explained(station):
    with recording_page(station, "tics", allowed=False) as page:
        press(page, "Turn on the camera")
        expect(page.locator("#problem")).to_contain_text("was not allowed to use the camera")
        assert axe_findings(page) == []

        # Browsers trust the loopback address, so show the same page under another name.
        ours, insecure = station.site.links[0], "http://clinic.invalid/"
        page.route(
            f"{insecure}**",
            lambda r: r.fulfill(response=page.request.get(r.request.url.replace(insecure, ours))),
        )
        page.goto(page.url.replace(ours, insecure))
        expect(page.locator("#problem")).to_contain_text("https://")
        expect(page.get_by_role("button", name="Start recording")).to_be_disabled()
        page.unroute_all(behavior="ignoreErrors")
