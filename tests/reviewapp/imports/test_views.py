import io
import json

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviewapp.analysis.demo import load_demo
from reviewapp.audit import log
from tests.reviewapp.conftest import browser_of, upload, url

SHEET = b"participant,file,height\nA,a.mov,1.8\n"


@pytest.fixture
def post(study, cast):
    browser = browser_of(cast.coordinator.user)

    def post(route, sheet=SHEET, study=study, **listing):
        listed = json.dumps({"sizes": {"a.mov": 5}} | listing).encode()
        parts = {"sheet": sheet, "listing": listed}
        files = {name: SimpleUploadedFile(name, part) for name, part in parts.items()}
        return browser.post(url(route, study), files)

    return post


def test_a_preview_writes_nothing_and_starting_twice_writes_once(post, study):
    head = log.head()
    (item,) = post("preview_import").json()["items"]
    assert (item["cells"], log.head()) == (["A", "a.mov", "Tics", "180 cm"], head)

    post("start_import")
    post("start_import")
    assert (study.participants.get().height_cm, log.head().number) == (180, head.number + 1)


def test_the_page_is_asked_only_about_files_that_could_be_duplicates(post, study):
    sizes = {"stored": upload(study).size_bytes, "a": 1, "b": 1, "alone": 2}
    assert post("alike_files", sizes=sizes).json() == {"paths": ["stored", "a", "b"]}


def test_a_preview_takes_as_many_queries_for_any_number_of_rows(
    post, django_assert_max_num_queries
):
    sheet = "participant,file\n" + "".join(f"P{n},{n}.mov\n" for n in range(1200))
    with django_assert_max_num_queries(12):
        answer = post("preview_import", sheet.encode(), sizes={f"{n}.mov": n for n in range(1200)})
    assert len(answer.json()["items"]) == 1199  # One is empty.


def test_a_sheets_words_stay_text(post):
    sheet = b'participant,file,sex,"<b>"" onfocus=""x"\nA,<b>.mov,<b>,<b>\n'
    html = post("preview_import", sheet, sizes={"<b>.mp4": 1}).json()["html"]
    assert "&lt;b&gt;" in html
    assert "<b>" not in html
    assert 'onfocus="' not in html


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"sheet": b"participant,file\n"}, "no rows"),
        ({"sizes": {"a.mov": 10**30}}, "list of files cannot be read"),
        ({"answers": {"kind": "yoga"}}, "'yoga' is none of tics"),
    ],
)
def test_a_bad_request_is_refused_with_the_cause(post, sent, cause):
    response = post("start_import", **sent)
    assert (response.status_code, cause in response.json()["message"]) == (400, True)


def test_the_demo_takes_no_cohort(post):
    demo = load_demo()
    assert post("start_import", study=demo).status_code == 400
    assert not demo.participants.filter(code="A").exists()


def test_the_template_can_be_filled_in_and_imported(post, study, cast):
    response = browser_of(cast.coordinator.user).get(url("import_template", study))
    workbook, filled = openpyxl.load_workbook(io.BytesIO(response.getvalue())), io.BytesIO()
    row = ["007", "a.mov", "Gait", "1", "2026-03-31", "on", "34", "Male", "180 cm", "ALS", "2"]
    workbook.active.append(row)
    workbook.save(filled)
    assert post("preview_import", filled.getvalue()).json()["items"][0]["cells"] == row
