"""A real server, its workers and Chromium."""

from playwright.sync_api import expect

from pipeline.synthetic.recordings import render_tics
from reviewapp.studies.models import Study
from reviewapp.studies.setup import change_settings
from tests.models.learning.cohorts import voice
from tests.reviewapp.browser import Station, go, press
from tests.reviewapp.stations import furnish
from tests.reviewapp.training.studies import add_case


def furnish_with_voices(studies):
    furnish(studies)
    study = Study.objects.get()
    change_settings(study, None, reading_mode="assisted")
    for n in range(22):
        reference = ("control", "parkinson")[n % 2] if n < 20 else ""
        add_case(study, "voice", voice(n, 8 * (n % 2)), f"V{n}", reference)


def test_from_training_to_rescoring(site, page, tmp_path):
    render_tics(tmp_path / "face.mp4", "tourette", seed=1, duration_s=3)
    studies = {"Pilot": [("tics", tmp_path / "face.mp4")]}
    station = Station(site, page.context.browser, furnish_with_voices, studies)
    page = station.page(user=0)
    page.goto(station.address("Pilot", "models/"))
    section = page.get_by_role("region", name="Voice")
    press(section, "Train a new version")
    go(section, "See how it compares")
    expect(page.get_by_role("row", name="Balanced accuracy")).to_contain_text("%")
    with page.expect_download() as download:
        go(page, "Download")
    press(page, "Promote")
    press(section, "Rescore existing cases")
    expect(section).to_contain_text("2 cases routed again")
    page.get_by_label("Model file").set_input_files(download.value.path())
    press(page, "Import")
    expect(page.get_by_role("main")).to_contain_text("already has this very model")
    press(section, "Roll back to the starter")
    expect(section.get_by_role("row", name="Starter")).to_contain_text("In use")

    page.goto(f"{station.case('Pilot')}?at=2")  # As a suggestion links to it.
    expect(page.locator("#player")).to_have_js_property("currentTime", 2)
    assert station.errors == []
