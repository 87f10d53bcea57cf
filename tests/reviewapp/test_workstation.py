"""The review page in Chromium, on a real server."""

import csv
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from pipeline.synthetic.anatomy import CONTROLS
from pipeline.synthetic.behaviour import Behaviour, Movement
from pipeline.synthetic.recordings import render_behaviour, render_tics
from pipeline.synthetic.repertoire import TICS, peak
from tests.needs import need
from tests.reviewapp.servers import Site, wait_for
from tests.reviewapp.stamped import READ_SCREEN, STAMPED, STAMPS_S, face_shift_px, stamped
from tests.reviewapp.stations import PASSWORD, Station

PATIENCE_MS = 30_000
RACE_CASES = 7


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
    site = Site(folder)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield Station(site, playwright.chromium.launch(executable_path=chromium), studies)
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
    press(page, "2", "t")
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
    answer(page, "1")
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

    def screen(frame):
        """Wait for a frame to be shown with its overlay, and read both."""

        def shown():
            seen = page.evaluate(READ_SCREEN)
            return seen["frame"] == frame and seen["face"] > 0 and seen

        return wait_for(shown, seconds=10)

    origin_px = screen(0)["face"]

    def check(frame):
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))")
        seen = screen(frame)
        assert seen["face"] - origin_px == pytest.approx(face_shift_px(frame), abs=2.5)
        assert STAMPS_S[frame] - 0.005 <= seen["playhead_s"] < STAMPS_S[frame + 1]

    for frame in (40, 7, 23):
        page.evaluate(f"player.currentTime = {(STAMPS_S[frame] + STAMPS_S[frame + 1]) / 2}")
        check(frame)
    for key, frame in zip("....,,", (24, 25, 26, 27, 26, 25), strict=True):
        press(page, key)
        check(frame)

    press(page, "Space")
    while (seen := page.evaluate(READ_SCREEN))["frame"] < len(STAMPS_S) - 2:
        nearby = [face_shift_px(seen["frame"] + step) for step in (-1, 0, 1)]
        assert min(nearby) - 2.5 < seen["face"] - origin_px < max(nearby) + 2.5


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
