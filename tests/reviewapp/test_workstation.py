"""The review page in Chromium, on a real server."""

import csv
import json
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.servers import wait_for
from pipeline.synthetic.anatomy import CONTROLS
from pipeline.synthetic.behaviour import Behaviour, Movement
from pipeline.synthetic.recordings import render_behaviour, render_tics
from pipeline.synthetic.repertoire import TICS, peak
from pipeline.synthetic.vowels import Vowel
from pipeline.synthetic.walks import render_walk
from pipeline.synthetic.writer import write_video
from tests.needs import need
from tests.reviewapp.browser import Station, axe_findings
from tests.reviewapp.servers import Site
from tests.reviewapp.stamped import (
    READ_SCREEN,
    READ_WHILE_PLAYING,
    STAMPED,
    STAMPS_S,
    face_shift_px,
    stamped,
)
from tests.reviewapp.stations import PASSWORD, furnish, two_people

PATIENCE_MS = 30_000
RACE_CASES = 7
INKED = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"


def scripted_tics():
    """A cluster of brow raises from 3 to 6 s, and one jerk of the head at 9 s."""
    script = {3.1: "brow_raise", 4.1: "brow_raise", 5.1: "brow_raise", 9.1: "head_jerk"}
    tics = [Movement(at, 0.15, 0.3, 0.2, 1.5 * peak(TICS[name])) for at, name in script.items()]
    return Behaviour(12, tuple(tics), (), np.zeros((3, 1, len(CONTROLS))))


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    chromium = shutil.which("chromium")
    need(chromium, "Chromium")
    folder = tmp_path_factory.mktemp("station")
    render_behaviour(folder / "tics.mp4", scripted_tics())
    for seed in range(RACE_CASES):
        render_tics(folder / f"{seed}.mp4", "control", seed, duration_s=1)
    brief = [("tics", folder / f"{seed}.mp4") for seed in range(RACE_CASES)]
    studies = {"keys": [("tics", folder / "tics.mp4")], "race": brief, "draft": brief[:1]}
    studies["clock"] = [("tics", stamped(folder / name, name)) for name in STAMPED]
    studies["marks"] = studies["keys"]
    write_video(folder / "two.mp4", two_people(scripted_tics().controls(np.arange(125) / 25)), 25)
    render_walk(folder / "walk.mp4", "als", seed=3, steps=11, passes=1)
    Vowel(duration_s=4).write(folder / "vowel.wav")
    files = {"tics": "two.mp4", "gait": "walk.mp4", "voice": "vowel.wav"}
    studies["kinds"] = [(kind, folder / name) for kind, name in files.items()]
    studies["events"] = [("gait", folder / "walk.mp4")]
    site = Site(folder)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield Station(site, playwright.chromium.launch(executable_path=chromium), furnish, studies)
    site.press_ctrl_c()


@pytest.fixture(autouse=True)
def _no_script_fails(station):
    yield
    for context in station.browser.contexts:
        context.close()
    errors, station.errors = station.errors, []
    assert errors == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def position(page):
    page.wait_for_selector("#player")
    return page.evaluate("player.currentTime")


def settled(page):
    expect(page.locator("main[aria-busy]")).to_have_count(0)
    return page.title().split(" · ")[0]


def answer(page, key="1"):
    """Give a verdict by keyboard, and wait for the page that follows."""
    case = settled(page)
    press(page, key, "Enter")
    expect(page.locator("#previous")).to_contain_text(case)
    return settled(page)


def test_the_keys_drive_the_player(station):
    page = station.page()
    page.goto(station.case("keys"))
    player = page.locator("#player")
    expect(player).to_have_js_property("readyState", 4)
    press(page, "n", "n")
    assert position(page) == pytest.approx(9, abs=0.01)
    expect(page.locator("#strip-reading")).to_contain_text(re.compile(r"0:09 .* head$"))
    press(page, "+", "p", "ArrowRight")
    expect(page.locator("#strip-reading")).to_contain_text(re.compile(r"0:04 .* brows"))
    assert page.evaluate("strip.clientWidth / strip.parentNode.clientWidth") == 2
    assert position(page) == pytest.approx(4, abs=0.01)

    press(page, ">", ">", ">", "l")
    expect(player).to_have_js_property("playbackRate", 3)
    expect(player).to_have_js_property("seeking", False)
    press(page, "Space")
    page.evaluate("new Promise((done) => player.addEventListener('seeked', done))")
    assert 2 <= position(page) < 6

    page.reload()
    expect(player).to_have_js_property("readyState", 4)
    press(page, "h", "Space")
    page.evaluate("new Promise((done) => player.addEventListener('pause', done))")
    played = page.evaluate("[player.played.start(player.played.length - 1), player.currentTime]")
    assert played == pytest.approx([2, 7], abs=0.8)

    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Forward one frame")


def read_tics(page):
    expect(page.locator("#people")).to_contain_text("2 people were in view. Person 1 was measured")
    assert page.evaluate("JSON.parse(moments.textContent).events") == []
    press(page, "w")
    wait_for(lambda: any(c.evaluate(INKED) for c in page.locator(".stage canvas").all()))
    press(page, "j")
    expect(page.get_by_role("progressbar", name="Measuring again")).to_be_visible()
    expect(page.get_by_text("Person 2 of 2 was picked by two")).to_be_visible()
    ready(page)
    press(page, "n")
    expect(page.locator("#strip-reading")).to_contain_text(re.compile(r"0:03 .* brows"))
    press(page, "a")
    expect(page.locator("#annotation-summary")).to_contain_text("brows (1)")
    press(page, "2")


def gait_events(page):
    return json.loads(page.locator("#gait-evidence").text_content())["events"]


def read_gait(page):
    expect(page.locator(".charts polyline")).to_have_count(4)
    wait_for(lambda: page.locator(".stage canvas").evaluate(INKED))
    before = gait_events(page)
    press(page, "e", "n", "n", "n")
    assert position(page) == pytest.approx(before[2]["time_s"], abs=0.002)
    press(page, "ArrowLeft", "n", "n", "Delete")
    expect(page.get_by_role("button", name="Record verdict")).to_be_disabled()
    press(page, "s")  # The browser asks before it leaves, and is told to stay.
    press(page, "j")
    expect(page.get_by_text("Corrected by two")).to_be_visible()
    before[2]["time_s"] -= 1 / 60
    del before[3]
    assert gait_events(page) == [pytest.approx(event, abs=1e-3) for event in before]
    ready(page)
    press(page, "n", "n", "n", "n")
    loops_and_zooms(page)
    press(page, "4", "g")
    page.keyboard.type("14")
    press(page, "Escape")


def read_voice(page):
    wait_for(lambda: page.locator("#sound canvas").evaluate(INKED))
    expect(page.get_by_role("row", name="Jitter, local")).to_contain_text(" to ")
    press(page, "ArrowRight", "ArrowRight", "p")
    assert position(page) < 1
    press(page, "ArrowRight")
    expect(page.locator("#sound-reading")).to_contain_text("Hz")
    loops_and_zooms(page)
    press(page, "1")


def loops_and_zooms(page):
    width = page.locator(".track").bounding_box()["width"]
    press(page, "+", "l", *">>>>")
    assert page.locator(".track").bounding_box()["width"] == pytest.approx(2 * width, abs=2)
    expect(page.locator("#player")).to_have_js_property("seeking", False)
    press(page, "Space")
    page.evaluate("new Promise((done) => player.addEventListener('seeked', done))")
    expect(page.locator("#player")).to_have_js_property("paused", False)


def ready(page):
    page.wait_for_load_state()
    expect(page.locator("#player")).to_have_js_property("readyState", 4)


def test_each_kind_is_reviewed_by_keyboard_alone(station):
    readers = {"tics": read_tics, "gait": read_gait, "voice": read_voice}
    page = station.page()
    page.goto(station.address("kinds", "queue/"))
    press(page, "Enter")
    ready(page)
    while readers:
        case = settled(page)
        page.evaluate("player.pause(), player.currentTime = 0")
        assert axe_findings(page) == []
        readers.pop(page.evaluate("transport.dataset.kind"))(page)
        page.evaluate("window.sameDocument = true")
        press(page, "Enter")
        expect(page.locator("#previous")).to_contain_text(case)
        assert page.evaluate("window.sameDocument")
        if readers:
            wait_for(lambda: position(page) > 0)
    assert station.site.sql(
        "SELECT v.label, severity FROM review_verdict v JOIN review_case c ON c.id = case_id "
        "JOIN studies_study s ON s.id = c.study_id WHERE s.name = 'kinds' ORDER BY v.label"
    ) == [("als", 14), ("control", None), ("tourette", None)]


def test_gait_events_are_dragged_and_added_by_pointer(station):
    page = station.page()
    page.goto(station.case("events"))
    ready(page)
    page.evaluate("player.currentTime = 3.2")  # Both feet are down from 2.85 s to 3.15 s.
    expect(page.locator("#footfalls output")).to_have_text("3.20 s · left stance · right swing")
    before = gait_events(page)
    page.get_by_text("Correct the events").click()
    marker = page.locator(".events button").nth(4)
    marker.hover()
    box = marker.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + 11, box["y"] + 5)
    page.mouse.up()
    page.get_by_role("slider").press("Home")
    page.get_by_role("button", name="Right off").click()
    page.get_by_role("button", name="Save events").click()
    expect(page.get_by_text("Corrected by two")).to_be_visible()
    before[4]["time_s"] += 0.1
    added = {"time_s": 0, "side": "right", "type": "toe_off"}
    assert gait_events(page) == [pytest.approx(event, abs=0.012) for event in (added, *before)]


def test_two_experts_race_and_each_case_is_read_once(station):
    pages = [station.page(user) for user in (0, 1)]
    for page in pages:
        page.goto(station.address("race", "queue/next/"))
    read = []
    while reading := [page for page in pages if settled(page) != "Review"]:
        cases = [settled(page) for page in reading]
        for page in reading:
            press(page, "1")
        for page in reading:
            press(page, "Enter", "Enter")
        for page, case in zip(reading, cases, strict=True):
            expect(page.locator("#previous")).to_contain_text(case)
        read += cases
    ids = [case.replace("-", "") for case in station.studies["race"]["cases"]]
    assert sorted(read) == sorted(f"Case {case[:8].upper()}" for case in ids)
    given = [case for (case,) in station.site.sql("SELECT case_id FROM review_verdict")]
    assert sorted(case for case in given if case in ids) == sorted(ids)


def test_a_draft_survives_a_reload_a_sign_out_and_a_dropped_connection(station):
    page = station.page()
    page.goto(station.case("draft"))
    press(page, "1", "t")
    page.keyboard.type("Sits still, 100 %")
    page.reload()

    page.context.clear_cookies(name="motorlens_session")
    press(page, "Enter")
    page.get_by_label("Email").fill("two@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Enter")
    expect(page.get_by_label("Healthy control")).to_be_checked()
    page.wait_for_load_state()

    page.context.set_offline(True)
    press(page, "Enter")
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("#previous")).to_contain_text("You: Healthy control")
    assert "Sits still" not in page.evaluate("JSON.stringify(sessionStorage)")

    settled(page)
    press(page, "u")
    expect(page.get_by_label("Reason for the amendment")).to_have_value(re.compile("Taken back"))
    page.wait_for_load_state()
    answer(page, "2")
    expect(page.locator("#previous")).to_contain_text("You: Tourette syndrome")
    case = station.studies["draft"]["cases"][0].replace("-", "")
    assert station.site.sql(
        "SELECT label, text, spent_s > 0 FROM review_verdict v JOIN review_note n "
        f"ON n.id = note_id WHERE case_id = '{case}' ORDER BY v.created_at"
    ) == [
        ("control", "Sits still, 100 %", 1),
        ("tourette", "Taken back straight after it was given.", 1),
    ]


@pytest.mark.parametrize("name", STAMPED)
def test_the_frame_the_overlay_and_the_timeline_agree(name, station):
    page = station.page()
    page.goto(station.case("clock", list(STAMPED).index(name)))
    expect(page.locator("#player")).to_have_js_property("readyState", 4)
    press(page, "o")

    first = wait_for(lambda: (seen := page.evaluate(READ_SCREEN))["face"] > 0 and seen)
    assert first["frame"] == 0
    origin_px = first["face"]

    def check(frame):
        """The picture, the overlay and the playhead each get there in their own time."""

        def agree():
            seen = page.evaluate(READ_SCREEN)
            return (
                seen["frame"] == frame
                and seen["face"] - origin_px == pytest.approx(face_shift_px(frame), abs=2.5)
                and STAMPS_S[frame] - 0.005 <= seen["playhead_s"] < STAMPS_S[frame + 1]
            )

        wait_for(agree, seconds=10)

    for frame in (40, 7, 23):
        page.evaluate(f"player.currentTime = {(STAMPS_S[frame] + STAMPS_S[frame + 1]) / 2}")
        check(frame)
    for key, frame in zip("....,,", (24, 25, 26, 27, 26, 25), strict=True):
        press(page, key)
        check(frame)

    played = page.evaluate(READ_WHILE_PLAYING)
    assert len(played) > 2
    for time_s, face in played:
        frame = np.abs(np.subtract(STAMPS_S, time_s)).argmin()
        assert face - origin_px == pytest.approx(face_shift_px(frame), abs=2.5)


def test_marks_are_made_adjusted_and_deleted_by_key_and_pointer(station):
    page = station.page()
    page.goto(station.case("marks"))
    expect(page.locator("#player")).to_have_js_property("readyState", 4)
    summary = page.locator("#annotation-summary")
    press(page, "c", "n", "a", "r", "ArrowRight", "c")
    expect(summary).to_contain_text("6.0 per checked minute")

    page.context.set_offline(True)
    press(page, "m", "v", "ArrowRight", "m", "b", "m", "Enter", "m", "m", "Delete")
    press(page, "p", "p", "p", "ArrowLeft", "[")
    page.context.set_offline(False)
    page.reload()
    expect(summary).to_contain_text("Version 8")

    bar = page.locator(".finding").first.bounding_box()
    middle = bar["y"] + bar["height"] / 2
    page.mouse.click(bar["x"] + bar["width"] / 2, middle)
    page.mouse.move(bar["x"] + bar["width"], middle)
    page.mouse.down()
    page.mouse.move(bar["x"] + 1.25 * bar["width"], middle)
    page.mouse.up()
    expect(summary).to_contain_text("Version 9")
    link = summary.get_by_role("link", name="BORIS aggregated").evaluate("link => link.href")
    rows = list(csv.reader(page.request.get(link).text().splitlines()))[1:]
    assert [(r[2], r[3], round(float(r[5]), 1), round(float(r[6]), 1)) for r in rows] == [
        ("checked", "", 0, 10),
        ("motor tic", "brows", 2, 7),
        ("rejected", "", 9, 10),
        ("vocal tic", "mouth", 10, 11),
    ]

    press(page, "Escape", "c", "1")
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        press(page, "Enter")
    assert "not ended" in asked.value.message
    expect(page.locator("#previous")).to_have_count(0)
