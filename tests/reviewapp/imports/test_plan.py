import unicodedata
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline.errors import InputError
from reviewapp.imports import cells
from reviewapp.imports.columns import FIELDS
from reviewapp.imports.plan import Holdings, Plan, Stored
from reviewapp.imports.sheet import Answers, Sheet
from tests.pipeline.workbooks import Padded, ods, several_sheets, xls, xlsx

FILES = ["a/IMG_0001.MOV", "b/IMG_0001.MOV", "Zoë.wav"]
HEADER = "participant,file,assessment,visit,date,condition,age,sex,height,diagnosis,matched pair"
CLEAN = f"""{HEADER}
007,a/IMG_0001.MOV,tics,Baseline,2024-03-04,off,34,female,172.5,tourette,1
007,b/IMG_0001.MOV,gait,Month 12,2025-03-25,on,35,female,172.5,tourette,1
Zoë,Zoë.wav,voice,Baseline,2024-05-06,,61,male,180,control,1
"""
WORKBOOK = [
    ["Tic study"],
    [],
    HEADER.upper().split(","),
    [Padded(7), FILES[0], "Tics", "Baseline", date(2024, 3, 4), "off", 34, "F", 1.725, "TS", 1],
    [None, FILES[1], "Walk", "Month 12", date(2025, 3, 25), "on", 35],
    [],
    ["Zoë", FILES[2], "Voice", "Baseline", date(2024, 5, 6), None, 61.4, "M", 1.8, "HC", 1],
    ["Checked on Monday"],
]
GERMAN = """Kohorte 2024;;;;;;;;;;
;;;;;;;;;;
Proband;Datei;Task;Visite;Datum;Bedingung;Alter;Geschlecht;Größe (m);Diagnose;Paar
007;D:\\Videos\\A\\img_0001.mov;Tics;Baseline;04.03.2024;off;34,0;w;1,725;Tourette-Syndrom;1
007;B\\IMG_0001;Gang;Month 12;25.03.2025;on;35;weiblich;172,5 cm;GTS;1
Zoë;zoë;Stimme;Baseline;06.05.2024;n/a;61;männlich;1,80;Healthy control;1
"""
REDCAP_ROWS = """
1,{first},,,007,34,Female,172.5,Tourette syndrome,1,,,,,2
1,{first},recording,1,,,,,,,a/IMG_0001.MOV,Tics,2024-03-04,off,
1,{second},,,,35,,,,,,,,,2
1,{second},recording,1,,,,,,,b/IMG_0001.MOV,Gait,2025-03-25,on,
2,{first},,,Zoë,61,Male,180,Healthy control,1,,,,,2
2,{first},recording,1,,,,,,,Zoë.wav,Voice,2024-05-06,,
"""
SPELLINGS = {
    "with a BOM": lambda: CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": lambda: CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed": lambda: unicodedata.normalize("NFD", CLEAN).encode(),
    "guarded zeros": lambda: CLEAN.replace("007", '"=""007"""').encode(),
    "German Windows": lambda: GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "xlsx": lambda: xlsx(WORKBOOK, merged_down=[(3, 0)]),
    "xls": lambda: xls(WORKBOOK, merged_down=[(3, 0)]),
    "ods": lambda: ods(WORKBOOK, merged_down=[(3, 0)]),
    "raw REDCap": lambda: (
        "record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,subject_id,"
        "age,sex,height_cm,dx,pair_id,video_file,task,video_date,condition,demographics_complete"
        + REDCAP_ROWS.format(first="baseline_arm_1", second="month_12_arm_1")
    ).encode(),
    "labelled REDCap": lambda: (
        "Record ID,Event Name,Repeat Instrument,Repeat Instance,Subject ID,Age (years),Gender,"
        "Height (cm),Diagnosis:,Pair,Video file,Task,Date of recording,Condition,Complete?"
        + REDCAP_ROWS.format(first="Baseline (Arm 1: All)", second="Month 12 (Arm 1: All)")
    ).encode(),
}


@pytest.fixture
def plan(tmp_path):
    """`files` are paths, or paths with their contents, which stand for their fingerprints too."""

    def make(sheet, files=FILES, **answers):
        (tmp_path / "sheet").write_bytes(sheet if isinstance(sheet, bytes) else sheet.encode())
        contents = files if isinstance(files, dict) else {path: path for path in files}
        sizes = {path: len(content) for path, content in contents.items()}
        sheet = Sheet(tmp_path / "sheet", Answers(**answers))
        return Plan(sheet, sizes, lambda *asked: Holdings(), contents.get)

    return make


def imported(plan, *names):
    return [(item.path, *(item.values.get(name) for name in names)) for item in plan.items]


def problems(plan):
    return [(problem.code, problem.row, problem.column) for problem in plan.problems]


def test_a_clean_sheet_gives_every_field(plan):
    assert plan(CLEAN).items[0].values == {
        "participant": "007",
        "file": "a/IMG_0001.MOV",
        "assessment": "tics",
        "visit": "Baseline",
        "date": date(2024, 3, 4),
        "condition": "off",
        "age": 34,
        "sex": "female",
        "height": 172.5,
        "diagnosis": "tourette",
        "matched_pair": "1",
    }


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_cohort_is_the_same_however_it_was_saved(plan, spelling):
    messy, names = plan(SPELLINGS[spelling]()), FIELDS.keys() - {"file"}
    assert messy.problems == []
    assert imported(messy, *names) == imported(plan(CLEAN), *names)


def test_a_code_is_carried_only_along_its_redcap_record(plan):
    sheet = "Event Name,Record ID,Subject,File\nOne,1,A,\nOne,2,B,b.mov\nOne,1,,a.mov\n"
    files = ["a.mov", "b.mov"]
    assert imported(plan(sheet, files), "participant") == [("b.mov", "B"), ("a.mov", "A")]
    assert imported(plan(sheet.replace("Record ID", "Site"), files)) == [("b.mov",)]


def test_a_date_that_could_be_either_is_asked_about(plan):
    sheet = "participant,file,date\n1,a.mov,03/04/2024\n2,b.mov,05/05/2024\n"
    files = ["a.mov", "b.mov"]
    asked = plan(sheet, files)
    assert problems(asked) == [("ambiguous_date", 2, "date")]
    assert "4 March 2024 or 3 April 2024" in asked.problems[0].message
    assert imported(asked, "date") == [("b.mov", date(2024, 5, 5))]
    assert plan(sheet, files, date_order="mdy").items[0].values["date"] == date(2024, 3, 4)
    contradicted = plan(sheet.replace("05/05", "25/05"), files, date_order="mdy")
    assert problems(contradicted) == [("bad_cell", 3, "date")]


def test_numeric_codes_and_unknown_words_are_asked_about(plan):
    sheet = "Who,Clip,sex,dx\nA,a.mov,1,Case\nA,b.mov,,\nB,c.mov,2,?\n"
    files = ["a.mov", "b.mov", "c.mov"]
    assert plan(sheet, files).sheet.missing == ["participant"]

    columns = {"who": "participant"}
    asked = plan(sheet, files, columns=columns)
    assert list(asked.sheet.spellings) == [("sex", "1"), ("diagnosis", "case"), ("sex", "2")]
    assert (asked.items, asked.held_back) == ([], 3)

    values = {"sex": {"1": "male", "2": ""}, "diagnosis": {"case": "tourette"}}
    assert imported(plan(sheet, files, columns=columns, values=values), "sex", "diagnosis") == [
        ("a.mov", "male", "tourette"),
        ("b.mov", "male", "tourette"),
        ("c.mov", None, None),
    ]


def test_bad_cells_are_named_by_row_and_column(plan):
    sheet = (
        "Title\n\nID,File,Age,Height,Date\nA,a.mov,340,,\n\nB,b.mov,,68,31/02/2024\n"
        ",c.mov,,,\nD,d.mov,3,4,,5\n1.2E+11,e.mov\nF,f.mov\nG\n"
    )
    found = plan(sheet, [f"{name}.mov" for name in "abcdef"])
    assert problems(found) == [
        ("bad_cell", 4, "Age"),
        ("bad_cell", 6, "Date"),
        ("bad_cell", 6, "Height"),
        ("bad_cell", 7, "ID"),
        ("bad_cell", 8, "Height"),
        ("ragged", 8, None),
        ("bad_cell", 9, "ID"),
        ("no_file", 11, "File"),
    ]
    assert imported(found) == [("f.mov",)]


@pytest.mark.parametrize(
    ("cell", "header", "height_cm"),
    [("1.750", "", 175), ("1,750", "", 175), ("5'9\"", "", 175.3), ("69", "Height (in)", 175.3)],
)
def test_heights_come_in_any_unit(cell, header, height_cm):
    assert cells.height_cm(cell, header) == height_cm


@pytest.mark.parametrize(
    ("cell", "path", "problem"),
    [
        ("top.mov", "top.mov", None),
        ("sub/top.mov", "sub/top.mov", None),
        ('"C:\\Study\\SUB\\Top.MOV"', "sub/top.mov", None),
        ("./only", "sub/only.mp4", None),
        ("old/only.mp4", "sub/only.mp4", "moved"),
        ("IMG_1.MOV", None, "ambiguous_file"),
        ("c/IMG_1.MOV", None, "ambiguous_file"),
        ("A/IMG_2.MOV", None, "missing_file"),
        ("gone/taken.mov", None, "missing_file"),
        ("nothing.mov", None, "missing_file"),
    ],
)
def test_a_file_is_found_by_its_path_or_else_its_only_name(plan, cell, path, problem):
    files = "top.mov sub/top.mov sub/only.mp4 sub/only.eaf x/IMG_1.MOV y/IMG_1.MOV B/IMG_2.MOV"
    found = plan(tabbed(["A", cell], ["B", "z/taken.mov"]), [*files.split(), "z/taken.mov"])
    assert [item.path for item in found.items] == [*filter(None, [path]), "z/taken.mov"]
    assert [each.code for each in found.problems if each.row] == [*filter(None, [problem])]


def tabbed(*rows):
    return "participant\tfile\n" + "".join("\t".join(row) + "\n" for row in rows)


def test_only_recordings_count_as_unlisted(plan):
    found = plan(CLEAN, [*FILES, "extra.mp4", "notes.docx", "._Zoë.wav", ".Trashes/old.mov"])
    assert [(p.code, p.file, p.holds_back) for p in found.problems] == [
        ("unlisted_file", "extra.mp4", False)
    ]


def test_without_an_assessment_the_kind_of_file_decides_unless_told(plan):
    sheet, files = "participant,file\nA,a.mov\nB,b.wav\n", ["a.mov", "b.wav"]
    assert imported(plan(sheet, files), "assessment") == [("a.mov", "tics"), ("b.wav", "voice")]
    assert plan(sheet, files, kind="gait").items[0].values["assessment"] == "gait"


def test_one_content_may_serve_two_assessments_but_not_two_people(plan):
    sheet = "participant,file,assessment\nA,a,tics\nA,a,voice\nA,copy,tics\nB,b,tics\nC,c,gait\n"
    found = plan(sheet, {"a": "one", "copy": "one", "b": "two", "c": "two"})
    assert imported(found, "assessment") == [("a", "tics"), ("a", "voice")]
    assert problems(found) == [("duplicate", row, "file") for row in (4, 5, 6)]


def test_only_files_of_equal_size_are_fingerprinted(tmp_path):
    (tmp_path / "sheet").write_text("participant,file\nA,a.mov\nB,b.mov\nC,c.mov\nD,d.mov\n")
    sizes = {"a.mov": 1, "b.mov": 1, "c.mov": 2, "d.mov": 3, "unlisted.mov": 2}
    holdings = Holdings(recordings=[Stored("id", "sha", 3, "print", {})])
    asked = []
    Plan(Sheet(tmp_path / "sheet", Answers()), sizes, lambda *_: holdings, asked.append)
    assert asked == ["a.mov", "b.mov", "d.mov"]


@pytest.mark.parametrize(
    ("told", "kind", "is_known"), [("", "gait", True), ("tics", "tics", False)]
)
def test_a_stored_file_gets_a_second_assessment_only_when_told(tmp_path, told, kind, is_known):
    (tmp_path / "sheet").write_text("participant,file\nA,a.mov\n")
    stored = Stored("id", "sha", 1, "print", {"participant": "a", "assessment": "gait"})
    sheet, holdings = Sheet(tmp_path / "sheet", Answers(kind=told)), Holdings(recordings=[stored])
    (item,) = Plan(sheet, {"a.mov": 1}, lambda *_: holdings, lambda _: "print").items
    assert (item.values["assessment"], bool(item.stored)) == (kind, is_known)


def test_rows_that_disagree_hold_their_participant_back(plan):
    sheet = (
        "participant,file,visit,age,sex\nA,a.mov,1,30,f\na,b.mov,2,31,m\n"
        "B,c.mov,1,30,\nB,d.mov,1,50,\nC,e.mov,1,30,f\nC,f.mov,2,31,\n"
    )
    found = plan(sheet, [f"{name}.mov" for name in "abcdef"])
    assert problems(found) == [("conflict", 3, "sex"), ("conflict", 5, "age")]
    assert imported(found, "age", "sex") == [("e.mov", 30, "female"), ("f.mov", 31, "female")]


CELLS = st.text(max_size=6) | st.sampled_from(
    ["", "A", "a.mov", "/", "..", "1e9", "²", "٣/٣/٣٣", "1/2/03", "9" * 400, "5'", "f", "nan", "-1"]
)


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(st.lists(CELLS, min_size=1, max_size=12), min_size=1, max_size=4))
def test_any_row_is_imported_or_has_a_problem(plan, rows):
    lines = [HEADER, *(",".join(row) for row in [*rows, ["Z", "z.mov"]])]
    with suppress(InputError):
        found = plan("\n".join(lines).encode("utf-8-sig"), ["a.mov", "z.mov"])
        held = {problem.row for problem in found.problems if problem.holds_back}
        people = {entry.person for entry in found.sheet.entries if entry.row in held}
        taken = {item.row for item in found.items}
        assert not taken & held
        assert all(e.row in taken or e.person in people for e in found.sheet.entries)


@pytest.mark.parametrize(
    ("headers", "cells", "name", "value"),
    [
        ("Age (at onset),Age (at recording)", "7,34", "age", 34),
        ("Date (of birth),Date (of recording)", "1992-03-01,2024-03-01", "date", date(2024, 3, 1)),
        ("Diagnosis (suspected)", "PD", "diagnosis", None),
        ("Diagnosis (site A),Diagnosis (site B)", "PD,HC", "diagnosis", None),
        ("Age (then),Age", "7,34", "age", 34),
    ],
)
def test_words_in_brackets_can_change_what_a_column_is(headers, cells, name, value, plan):
    made = plan(f"participant,file,{headers}\nA,a.mov,{cells}\n", ["a.mov"])
    assert imported(made, name) == [("a.mov", value)]


@pytest.mark.parametrize(
    ("row", "code"),
    [
        *((f"A,a.wav,,,{doubt}", "unknown_value") for doubt in ("PD?", "?PD", "TS-", "PD+")),
        *((f"{code},a.wav", "bad_cell") for code in ("-", "?", "n/a", "unknown")),
        *((f"A,a.wav,,{day}", "bad_cell") for day in ("2098-03-01", "31/03/1928")),
        ("A,a.wav,gait", "wrong_kind"),
        ("A a.wav", "no_file"),
        ("P02,P02/vowel.wav", "missing_file"),
        ('"A,a.wav\nB,b.wav\nC",c.wav', "bad_cell"),
    ],
)
def test_a_doubtful_row_is_held_back(row, code, plan):
    sheet = f"participant,file,task,date,diagnosis\nZ,z.wav,voice,2024-01-01,PD\n{row}\n"
    made = plan(sheet, ["z.wav", "a.wav", "c.wav", "P01/vowel.wav"])
    assert [problem.code for problem in made.problems if problem.holds_back] == [code]
    assert imported(made) == [("z.wav",)]


def test_a_quote_that_is_never_closed_is_named(plan):
    with pytest.raises(InputError, match="Line 3 opens a quote"):
        plan('participant,file\nA,a.wav\n",b.wav\nC,c.wav\n')


def test_a_second_sheet_of_recordings_is_named(plan):
    header, notes = ["Participant", "File"], [["Notes"], ["Filmed in March"]]
    sheets = notes, [header, ["A", "a.mov"]], [header], [header, ["B", "b.mov"]]
    assert problems(plan(several_sheets(*sheets[:3]), ["a.mov"])) == []
    assert problems(plan(several_sheets(*sheets), ["a.mov"])) == [("several_sheets", None, None)]
