import csv
import io

import openpyxl
import pytest
from django.db.models import query
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.annotations.marks import Mark
from reviewapp.annotations.revisions import revise
from reviewapp.assessments.base import Series
from reviewapp.audit.models import Entry
from reviewapp.exports import writers
from reviewapp.exports.tables import tables
from reviewapp.review.blinding import knowing_verdicts
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.setup import change_settings
from tests.reviewapp.conftest import browser_of, run_jobs, upload, url
from tests.reviewapp.stations import in_process
from tests.reviewapp.tapping import Tapping

HOSTILE = '=HYPERLINK("x");@SUM(1)\x1b'


@pytest.fixture
def cohort(study, cast, make_case, monkeypatch):
    series = Series("taps", "Taps", {"tap": "Its number"}, lambda _: [{"tap": 1}, {"tap": None}])
    monkeypatch.setattr(Tapping, "series", series)
    monkeypatch.setattr(Tapping, "score_titles", {"taps": "Tap count"})
    monkeypatch.setattr(Tapping, "scores", lambda _, evidence: {"taps": -evidence["taps"]})
    reviewed = make_case(code="007", reference="steady", file_name=HOSTILE)
    revise(reviewed, cast.expert, [Mark(500, 1500, "light", "thumb"), Mark(2000, 2100, "heavy")])
    revise(reviewed, cast.expert, [], [Mark(2000, 2100, "heavy")])
    record_verdict(reviewed, cast.expert, "steady", HOSTILE)
    make_case(code="007", confidence=0.99)
    make_case(code="Ärger", label="fading")
    upload(study, code="Queued")


def fetch(study, member, name):
    response = browser_of(member.user).get(url("exports", study) + name)
    assert response.streaming
    return response.getvalue()


def table(study, member, name, *columns):
    rows = csv.DictReader(io.StringIO(fetch(study, member, f"{name}.csv").decode("utf-8-sig")))
    return [tuple(row[column] for column in columns) for row in rows]


def test_each_table_is_tidy_and_logged(cohort, study, cast):
    def rows(*asked):
        return table(study, cast.coordinator, *asked)

    assert rows("decisions", "participant", "state", "decision", "decided_by", "provisional") == [
        ("007", "reviewed", "steady", "experts", "0"),
        ("007", "accepted", "slow", "model", "1"),
        ("Queued", "working", "", "", ""),
        ("Ärger", "waiting", "", "", ""),
    ]
    assert rows("scores", "score", "value") == [("taps", "-4711")] * 3
    assert rows("taps", "tap") == [("1",), ("",)] * 3
    assert rows("annotations", "start_s", "end_s", "region") == [("0.5", "1.5", "thumb")]
    assert rows("verdicts", "expert", "note") == [("Expert", "'=HYPERLINK(\"x\");'@SUM(1)\u241b")]
    logged = Entry.objects.filter(action="study.exported", actor=cast.coordinator.user)
    assert [entry.facts["file"] for entry in logged.order_by("number")][:2] == [
        "decisions.csv",
        "scores.csv",
    ]


def test_the_workbook_keeps_text_as_text_and_explains_every_column(cohort, study, cast):
    book = openpyxl.load_workbook(io.BytesIO(fetch(study, cast.coordinator, "all.xlsx")))
    assert book["decisions"]["A2"].value == "007"
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    assert any(str(cell.value).startswith("=HYPERLINK") for cell in book["decisions"][2])
    explained = {row[:2] for row in book["dictionary"].values if row[3]}
    assert {
        (sheet.title, cell.value) for sheet in book.worksheets[:-1] for cell in sheet[1]
    } <= explained


def test_a_table_too_long_for_a_sheet_goes_on_in_the_next(monkeypatch, tmp_path):
    monkeypatch.setattr(writers, "SHEET_ROWS", 2)
    writers.write_workbook(
        file := io.BytesIO(), {"long": [["n"], *([n] for n in range(4))]}, tmp_path
    )
    sheets = {sheet.title: [n for (n,) in sheet.values] for sheet in openpyxl.load_workbook(file)}
    assert sheets == {"long": ["n", 0, 1], "long 2": ["n", 2, 3]}


def test_redcap_gets_a_record_each_with_its_repeats_and_their_fields(cohort, study, cast):
    columns = ("record_id", "redcap_repeat_instance", "ml_reference", "ml_provisional", "ml_taps")
    assert table(study, cast.coordinator, "redcap", *columns)[:3] == [
        ("007", "", "steady", "", ""),
        ("007", "1", "", "0", "-4711"),
        ("007", "2", "", "1", "-4711"),
    ]
    header = fetch(study, cast.coordinator, "redcap.csv").decode().splitlines()[0].split(",")
    defined = table(study, cast.coordinator, "redcap-dictionary", "Variable / Field Name")
    assert [(name,) for name in header if not name.startswith("redcap_")] == defined


def test_an_export_does_not_unblind_an_expert(cohort, study, cast):
    assert table(study, cast.founder, "decisions", "predicted", "withheld")[-1] == ("", "1")
    assert b"fading" not in fetch(study, cast.founder, "redcap.csv")
    assert ("Ärger",) not in table(study, cast.founder, "scores", "participant")


def test_whoever_exported_a_first_read_cannot_give_the_second(study, cast, make_case):
    change_settings(study, cast.founder.user, reads_per_case=2)
    case = make_case()
    cast.expert.refresh_from_db()
    record_verdict(case, cast.expert, "slow")
    assert table(study, cast.coordinator, "verdicts", "label") == [("slow",)]
    assert knowing_verdicts(case) == [cast.coordinator.user_id]


def test_an_analysis_that_ends_between_two_queries_breaks_no_export(study, cast):
    def end_it_first(*arguments):
        patch.undo()
        with in_process():
            run_jobs()
        query.prefetch_related_objects(*arguments)

    upload(study)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(query, "prefetch_related_objects", end_it_first)
        rows = list(tables()["decisions"].records(cast.coordinator))
    assert [row["state"] for row in rows] == ["working"]


@settings(max_examples=300, derandomize=True)
@given(st.text(st.sampled_from('=+-@;,\t\r\n" a\x00\uff1d')), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_however_the_file_is_split(text, separator):
    written = "".join(writers.csv_chunks([["first", text, "last"]], for_excel=False))
    for row in csv.reader(io.StringIO(written, newline=""), delimiter=separator):
        assert not any(cell.lstrip().startswith(tuple("=+-@\uff1d")) for cell in row)
