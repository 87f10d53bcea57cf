"""Voice from outside: a real server, worker, analysis and browser."""

from playwright.sync_api import expect

from pipeline.synthetic.vowels import Vowel
from reviewapp.assessments import ASSESSMENTS
from tests.reviewapp.browser import found_a_study, go, press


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
    expect(page.get_by_role("link", name="Uploaded")).to_have_count(5)
    go(page, "See the recordings")
    expect(page.locator(".state.waiting")).to_have_count(5)

    go(page, "Review")
    go(page, "Review next")
    unmeasured = 0
    for _ in range(5):
        expect(page.locator("audio#player")).to_have_js_property("readyState", 4)
        case = page.title().split(" · ")[0]
        unmeasured += page.get_by_text("No held vowel was found").count()
        page.get_by_label("Healthy control").check()
        press(page, "Record verdict")
        expect(page.locator("#previous")).to_contain_text(case)
        expect(page.locator("main[aria-busy]")).to_have_count(0)
    assert unmeasured == 1

    go(page, "Models")
    go(page, "Compare classifiers")
    press(page, "Compare on voice")
    expect(page.get_by_text("4 recordings of 4 people")).to_be_visible()
    go(page, "Random forest")
    expect(page.get_by_role("heading", name="Random forest")).to_be_visible()
    expect(page.locator("#curves .trace")).to_have_count(4)
