"""The whole product from outside: a real server, broker, worker, analysis and browser."""

import re
import socket
from pathlib import Path

import psutil
import pytest
import redis
from playwright.sync_api import expect

from benchmarks.servers import wait_for
from pipeline.synthetic.recordings import render_tics
from reviewapp.studies.models import Study
from reviewapp.studies.setup import create_study
from tests.reviewapp.browser import found_a_study, go, press
from tests.reviewapp.servers import decoders_of
from tests.reviewapp.stations import add_file

ANALYSIS_JOB = "SELECT state, attempts FROM analysis_job WHERE task = 'analysis'"


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Too short for the model to decide, so each is sure to reach the queue."""
    folder = tmp_path_factory.mktemp("clips")
    for label, seconds in [("tourette", 12), ("control", 8)]:
        render_tics(folder / f"{label}.mp4", label, seed=1, duration_s=seconds)
    return folder


def test_from_upload_to_log_entry_in_a_browser(site, broker, clips, page):
    site.environment["REDIS_URL"] = broker.url
    site.serve()
    address, first_account = site.links
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    found_a_study(page, first_account)

    go(page, "Upload recordings")
    page.locator("#files").set_input_files([clips / "control.mp4", clips / "tourette.mp4"])
    for row, label in enumerate(["control", "tourette"]):
        page.get_by_label("Reference diagnosis").nth(row).select_option(label)
    press(page, "Upload")
    expect(page.get_by_role("link", name="Uploaded")).to_have_count(2)
    go(page, "See the recordings")
    expect(page.locator(".state.waiting")).to_have_count(2)

    go(page, "Dashboard")
    overall = page.locator("[data-figure=overall]")
    expect(overall).to_contain_text("Too little to go on")

    go(page, "Review")
    go(page, "Review next")
    for _ in range(2):
        expect(page.get_by_role("heading", name="Prediction")).to_have_count(0)
        expect(page.locator("#player")).to_have_js_property("readyState", 4)
        strip = page.get_by_role("slider", name="Position in the recording")
        expect(page.locator("main[aria-busy]")).to_have_count(0)
        page.evaluate("player.pause()")
        strip.click()
        duration, position = page.evaluate("[player.duration, player.currentTime]")
        assert position == pytest.approx(duration / 2, abs=0.1)
        page.evaluate("player.currentTime = 2.5")
        expect(strip).to_have_attribute("aria-valuenow", "2")
        strip.press("ArrowRight")
        expect(page.locator("#player")).to_have_js_property("currentTime", 3.5)

        page.get_by_label("Tourette syndrome" if duration > 10 else "Healthy control").check()
        case = page.title().split(" · ")[0]
        press(page, "Record verdict")
        expect(page.locator("#previous")).to_contain_text(
            re.compile(rf"{case}\s+You: .*\s+Model: ")
        )

    go(page, "Dashboard")
    expect(overall).to_contain_text(re.compile(r"Overall\s+100\s%"))
    expect(page.locator("#curves .plot .scatterlayer")).to_have_count(2)
    expect(page.locator("#proof")).to_contain_text("Not yet")
    expect(page.locator("[data-figure=kappa]")).to_contain_text("No case read twice")
    overall.get_by_role("link").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    go(page, "Back to the dashboard")
    go(page, "Explore thresholds")
    expect(page.locator("#advice")).to_contain_text("No threshold can be shown")
    expect(page.locator(".plot .point").first).to_be_visible()

    go(page, "Log")
    expect(page.locator("summary", has_text="Gave a verdict")).to_have_count(2)
    press(page, "Verify now")
    expect(page.get_by_text("Everything matched")).to_be_visible()

    assert [url for url in requests if not url.startswith((address, "data:"))] == []
    assert "cmdstat_lpush" in redis.from_url(broker.url).info("commandstats")
    assert [path for path in site.home.rglob("*") if path.stat().st_mode & 0o077] == []
    assert site.press_ctrl_c() == []
    assert "ERROR" not in site.output.read_text()


def add_clip(path):
    study = create_study(Study(name="Pilot"), None)
    add_file(study, Path(path).read_bytes(), "clip.mp4", "tics", "P1")


def frozen_decoder(site):
    """Catch the analysis in mid-job, and hold it there."""
    (decoder,) = wait_for(lambda: decoders_of(site.worker("analysis")))
    decoder.suspend()
    assert site.sql(ANALYSIS_JOB) == [("running", 1)]
    return decoder


@pytest.mark.parametrize("transport", ["folder", "redis"])
def test_a_worker_killed_in_mid_job_leaves_exactly_one_result(transport, site, clips, request):
    if transport == "redis":
        site.environment["REDIS_URL"] = request.getfixturevalue("broker").url
    site.environment["MOTORLENS_LEASE_S"] = "4"
    site.serve()
    site.call(add_clip, str(clips / "tourette.mp4"))
    decoder = frozen_decoder(site)
    site.worker("analysis").kill()
    decoder.resume()

    wait_for(lambda: site.sql(ANALYSIS_JOB) == [("done", 2)])
    for table in ("analysis_measurement", "analysis_prediction", "review_case", "review_routing"):
        assert site.sql(f"SELECT count(*) FROM {table}") == [(1,)]
    assert site.sql("SELECT count(*) FROM audit_entry WHERE action LIKE '%.analysed'") == [(1,)]
    assert not decoder.is_running() or decoder.status() == psutil.STATUS_ZOMBIE


def test_ctrl_c_in_mid_job_stops_everything_and_loses_nothing(site, clips):
    site.serve()
    site.call(add_clip, str(clips / "tourette.mp4"))
    frozen_decoder(site)
    assert site.press_ctrl_c() == []
    assert site.sql(ANALYSIS_JOB) == [("queued", 0)]
    assert "Traceback" not in site.output.read_text()
    site.serve()
    wait_for(lambda: site.sql(ANALYSIS_JOB) == [("done", 1)])


def test_a_port_in_use_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        with pytest.raises(AssertionError, match=f"Cannot listen on port {port}"):
            site.manage("serve", "--port", port)
