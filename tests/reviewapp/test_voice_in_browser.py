"""Voice from outside: a real server, worker, analysis and browser."""

import pytest
from playwright.sync_api import expect

from pipeline.synthetic.vowels import Vowel
from reviewapp.assessments import ASSESSMENTS
from tests.reviewapp.browser import found_a_study, go, press

INK = """() => {
  const canvas = document.querySelector("#sound canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.some((value) => value > 200);
}"""


def test_from_upload_to_verdict_to_comparison(site, page, tmp_path):
    recordings = ASSESSMENTS["voice"].demo_recordings()[:4]
    for recording in recordings:
        recording.render(tmp_path / recording.file_name)
    Vowel(duration_s=0.5).write(tmp_path / "synthetic-vowel-short.wav")
    site.serve()
    found_a_study(page, site.links[1])

    go(page, "Upload recordings")
    page.get_by_role("radio", name="Voice").check()
    page.locator("#files").set_input_files(sorted(tmp_path.glob("*.wav")))
    for row, recording in enumerate(recordings):
        page.get_by_label("Reference diagnosis").nth(row).select_option(recording.reference)
    press(page, "Upload")
    expect(page.locator(".state.waiting")).to_have_count(5)

    go(page, "Review")
    measured = 0
    for _ in range(5):
        go(page, "Review next")
        expect(page.locator("audio#player")).to_have_js_property("readyState", 4)
        expect(page.get_by_role("heading", name="Prediction")).to_have_count(0)
        assert "synthetic-vowel" not in page.content()
        page.get_by_role("slider", name="Position in the recording").click()
        duration, position = page.evaluate("[player.duration, player.currentTime]")
        assert position == pytest.approx(duration / 2, abs=0.05)
        expect(page.locator("#sound-reading")).to_contain_text("Hz")
        assert page.evaluate(INK)
        if duration > 2:
            measured += 1
            expect(page.get_by_role("row", name="Jitter, local")).to_contain_text(" to ")
        else:
            expect(page.get_by_text("No held vowel was found")).to_be_visible()
        page.get_by_label("Healthy control").check()
        press(page, "Record verdict")
        expect(page.get_by_role("heading", name="Prediction")).to_be_visible()
    assert measured == 4

    go(page, "Compare")
    press(page, "Compare on voice")
    expect(page.get_by_text("4 recordings of 4 people")).to_be_visible()
    go(page, "Random forest")
    expect(page.get_by_role("heading", name="Random forest")).to_be_visible()
    expect(page.locator("#curves .trace")).to_have_count(4)
