import csv
import shutil
from datetime import date
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pipeline.media.audio import write_sound
from pipeline.synthetic.vowels import Vowel
from reviewapp.analysis.digests import sha256_of
from tests.pipeline.workbooks import Padded, xlsx
from tests.reviewapp.browser import axe_findings, found_a_study, go, press

CHUNK_BYTES = 8 << 20
MARKUP = "<img src=x>"
IMPORTED = ["clinic/REC_0001.WAV", "home/REC_0001.WAV", "Zoë long.wav"]
SHEET = [
    ["Synthetic vowels, spring"],
    [],
    ["Kennung", "AUDIO FILE", "Visit", "Date", "Age (years)", "Gender", "Group", "Notes"],
    [Padded(7), "D:\\Vowels\\Clinic\\rec_0001.wav", MARKUP, "03/04/2024", 61, 1, "PD", "hoarse"],
    [Padded(7), "home/REC_0001", "Week 6", date(2024, 5, 15)],
    [],
    ["Z-2", "zoë long", "Baseline", None, "58,5", 2, "Spouse"],
    ["Z-2", "copy.wav", "Week 6"],
    ["Z-3", "lost.wav"],
    ["Z-4", "old.wav", None, None, 580],
    ["Z-5", "broken.wav"],
]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "Vowels"
    for number, name in enumerate([*IMPORTED, "old.wav", "unlisted.wav"]):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_sound(Vowel(duration_s=2).render(16_000 + number), folder / name, "pcm_s16le")
    with (folder / IMPORTED[2]).open("ab") as file:
        file.write(bytes(CHUNK_BYTES))
    shutil.copy(folder / IMPORTED[2], folder / "copy.wav")
    (folder / "broken.wav").write_text("no sound")
    (folder / "._old.wav").write_text("what macOS leaves")
    (folder / "cohort.xlsx").write_bytes(xlsx(SHEET))
    return folder


def drop(page, path):
    page.wait_for_load_state()
    mouse = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        mouse.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data})


def answer(page, label, option):
    page.get_by_label(label).select_option(label=option)
    expect(page.locator("#working")).to_be_hidden()


def download(page, role, name):
    with page.expect_download() as saved:
        page.get_by_role(role, name=name, exact=True).click()
    return Path(saved.value.path()).read_text("utf-8-sig").splitlines()


def test_a_messy_cohort_is_imported_through_a_cut_connection_and_exported(site, page, folder):
    errors, offsets = [], []
    page = page.context.browser.new_page()  # The console is bound to complain of the network.
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: dialog.accept())
    site.serve()
    found_a_study(page, site.links[1])
    go(page, "Import a cohort")

    drop(page, folder)
    expect(page.get_by_text("Which column holds the participant?")).to_be_visible()
    answer(page, "Kennung", "Participant")
    expect(page.locator("[data-figure=held]")).to_have_text("6")
    answer(page, "Dates such as 03/04/2024", "Day first: 3 April 2024")
    answer(page, "“1” under Gender", "Male")
    answer(page, "“2” under Gender", "Female")
    answer(page, "“spouse” under Group", "Healthy control")
    expect(page.locator("[data-figure=new]")).to_have_text("4")
    expect(page.locator("#problems tbody tr")).to_contain_text(
        ["same content as Zoë long.wav in row 7", "no such file", "'580' is not an age"]
    )
    expect(page.locator("#remarks tbody tr")).to_contain_text(["unlisted.wav"])
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    assert axe_findings(page) == []
    assert site.sql("SELECT * FROM studies_participant") == []

    def cut_midway(route):
        is_midway = route.request.headers.get("upload-offset", "0") != "0"
        route.abort("connectionreset") if is_midway else route.continue_()

    page.route("**/uploads/*", cut_midway)
    press(page, "Import")
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    expect(page.get_by_role("link", name="Uploaded")).to_have_count(2)

    page.reload()
    page.unroute("**/uploads/*")
    page.on("request", lambda request: offsets.append(request.headers.get("upload-offset")))
    expect(page.locator("#unfinished li")).to_contain_text(["Zoë long.wav, for Z-2"])
    page.locator("#folder").set_input_files(folder)
    expect(page.locator("[data-figure=known]")).to_have_text("2")
    press(page, "Import")
    expect(page.locator("#summary")).to_contain_text("1 file uploaded, 2 files already")
    expect(page.locator(".state.failed")).to_contain_text("not a video or sound recording")
    expect(page.locator("#unfinished")).to_be_hidden()
    assert next(filter(None, offsets)) == str(CHUNK_BYTES)
    checksums = download(page, "button", "Save the checksums")
    assert checksums == [f"{sha256_of(folder / name)}  {name}" for name in IMPORTED]

    go(page, "Upload without a sheet")
    page.get_by_role("radio", name="Voice").check()
    drop(page, folder)
    codes = page.get_by_label("Participant", exact=True)
    expect(codes).to_have_count(7)
    offered = codes.evaluate_all("boxes => boxes.map(box => box.value)")
    assert offered == ["broken", "", "copy", "", "old", "unlisted", "Zoë long"]

    go(page, "See the recordings")
    expect(page.locator("tbody .state:is(.waiting, .accepted)")).to_have_count(3)
    go(page, "Export")
    rows = csv.DictReader(download(page, "link", "Decisions as CSV"))
    assert sorted((row["participant"], row["visit"], row["date"]) for row in rows) == [
        ("007", MARKUP, "2024-04-03"),
        ("007", "Week 6", "2024-05-15"),
        ("Z-2", "Baseline", ""),
    ]
    people = "SELECT code, age, sex, reference FROM studies_participant ORDER BY code LIMIT 2"
    assert site.sql(people) == [("007", 61, "male", "parkinson"), ("Z-2", 58, "female", "control")]
    assert errors == []
