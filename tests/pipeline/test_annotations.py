import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pympi.Elan import Eaf

from pipeline.annotations.files import FORMATS, read_marks
from pipeline.annotations.marks import ABSENCES, Mark, merged, per_second
from pipeline.errors import InputError
from pipeline.tics.scheme import TIC_SCHEME

HOUR_MS = 3_600_000
MEANINGS = [(kind, "") for kind in ABSENCES] + [
    (kind, region) for kind in TIC_SCHEME.kinds for region in ("", *TIC_SCHEME.regions)
]
STARTS = st.integers(0, 12) | st.integers(0, HOUR_MS - 5000)  # The first kind collide and touch.
MARKS = st.builds(
    lambda start, length, meaning: Mark(start, start + length, *meaning),
    STARTS,
    st.integers(1, 4) | st.integers(1, 5000),
    st.sampled_from(MEANINGS[:4]) | st.sampled_from(MEANINGS),
)

OLD_TABULAR = """Observation id\tvisit 1\t\t\t\t
\t\t\t\t\t
Media file(s)\t\t\t\t\t
Player #1\tclip.mp4\t\t\t\t
Time offset (s)\t0.0\t\t\t\t
independent variables\t\t\t\t\t
Time\tMedia file path\tSubject\tBehavior\tModifier 1\tStatus
1.500\tclip.mp4\t\tEye blink\t\tSTART
2.000\tclip.mp4\t\tPhonic tic\t\tPOINT
2.250\tclip.mp4\t\tEye blink\t\tSTOP
3.000\tclip.mp4\t\tTalking\t\tPOINT
"""
AGGREGATED = """stop (s);START (S);behavior;Behavior type
2,25;1,5;Eye blink;STATE
NA;2;Phonic tic;POINT
4;3;Talking;STATE
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("marks") / "file"

    def read(text):
        path.write_text(text)
        return read_marks(path, TIC_SCHEME, HOUR_MS)

    return read


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=40, deadline=None, derandomize=True)
@given(marks=st.lists(MARKS, min_size=1, max_size=12).map(merged))
def test_marks_survive_a_round_trip(name, read, marks):
    assert sorted(read(FORMATS[name].write(marks, TIC_SCHEME, "case-1")).marks) == marks


@pytest.mark.parametrize("table", [OLD_TABULAR, AGGREGATED])
def test_a_boris_table_is_read_by_its_column_names(table, read):
    reading = read(table)
    assert sorted(reading.marks) == [Mark(1500, 2250, "motor", "eyes"), Mark(2000, 2001, "vocal")]
    assert reading.left_out == {"Talking": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OLD_TABULAR.replace("STOP", "POINT"), "line 8 does not have both"),
        (OLD_TABULAR.replace("START", "POINT"), "line 10 does not have both"),
        (OLD_TABULAR.replace("POINT", "?"), "Line 9 needs START"),
        (AGGREGATED.replace("2,25", ""), "Line 2 lacks a time"),
        (AGGREGATED.replace("2,25", "1"), "no stretch of this recording"),
        (AGGREGATED.replace("2,25", "9999"), "no stretch of this recording"),
        ("Subject,Behavior,Start (s),Stop (s)\nA,tic,1,2\nB,tic,1,2", "more than one 'Subject'"),
        ("Name,Age\nA,1", "no column 'Behavior'"),
        ("<ANNOTATION_DOCUMENT><TIER", "not an ELAN file"),
        ("", "empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause, read):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_an_elan_file_with_dependent_tiers_and_an_offset(read, tmp_path):
    document = Eaf()
    document.add_linked_file("clip.mp4", mimetype="video/mp4", time_origin=500)
    document.add_linguistic_type("detail", "Symbolic_Association", timealignable=False)
    document.add_tier("Tics")
    document.add_tier("Body part", "detail", parent="Tics")
    document.add_tier("Comments")
    document.add_annotation("Tics", 1000, 2000, "simple")
    document.add_ref_annotation("Body part", "Tics", 1500, "Shoulder")
    document.add_annotation("Comments", 0, 900, "head turned")
    document.to_file(tmp_path / "theirs.eaf")
    reading = read((tmp_path / "theirs.eaf").read_text())
    assert reading.marks == [Mark(1500, 2500, "motor", "shoulders")]
    assert reading.left_out == {"head turned / Comments": 1}


@pytest.mark.parametrize("name", ["No tic", "tic-free", "Normal blink", "turns head to the door"])
def test_what_is_no_tic_is_not_taken_for_one(name):
    assert TIC_SCHEME.interpret([name]) is None


def test_only_a_wholly_checked_second_is_free():
    marks = [
        Mark(500, 1500, "checked"),
        Mark(1500, 4500, "checked"),
        Mark(2900, 3000, "motor"),
        Mark(5000, 6000, "rejected"),
    ]
    assert per_second(marks, 7) == [None, False, True, False, None, False, None]
