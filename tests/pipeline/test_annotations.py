import re
from contextlib import suppress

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
EAF = FORMATS["elan"].write([Mark(1500, 2250, "motor", "eyes")], TIC_SCHEME, "case-1")
EAF = re.sub(r'DATE="[^"]*"', 'DATE=""', EAF)
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
ODDITIES = ["", "-1", "1e999", "9" * 400, "nan", "\0", '"', "\n", ",", "\t", "<", "&", "²", "ts1"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("marks") / "file"

    def read(text, encoding="utf-8"):
        path.write_text(text, encoding)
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
        (AGGREGATED.replace("2,25", "1e308"), "Line 2 lacks a time"),
        (EAF.replace('"2250"', f'"{"9" * 400}"'), "no stretch of this recording"),
        ("Name,Age\nA,1", "no column 'Behavior'"),
        ("<ANNOTATION_DOCUMENT><TIER", "not an ELAN file"),
        ("", "empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause, read):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("entities", [LAUGHS, '<!ENTITY e9 SYSTEM "neighbour.txt">'])
def test_xml_entities_are_refused_unread(entities, encoding, read):
    body = EAF.partition("\n")[2].replace(">eyes<", ">&e9;<")
    with pytest.raises(InputError, match="DOCTYPE"):
        read(f"<!DOCTYPE ANNOTATION_DOCUMENT [{entities}]>{body}", encoding)


def test_repeated_ids_do_not_multiply_an_annotation(read):
    tiers = "".join(
        f'<TIER TIER_ID="{side}{n}"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a{n + 1}" '
        f'ANNOTATION_REF="a{n}"><ANNOTATION_VALUE/></REF_ANNOTATION></ANNOTATION></TIER>'
        for n in range(1, 60)
        for side in "xy"
    )
    assert len(read(EAF.replace("</TIER>", f"</TIER>{tiers}")).marks) == 1


@st.composite
def damaged(draw):
    """A good file in which a few words, numbers or marks have been replaced."""
    parts = re.findall(r"[\w.]+|\W", draw(st.sampled_from([EAF, OLD_TABULAR, AGGREGATED])))
    numbers = [n for n, part in enumerate(parts) if part[0].isdigit()]
    places = st.sampled_from(numbers) | st.integers(0, len(parts) - 1)
    for place in draw(st.lists(places, min_size=1, max_size=4)):
        parts[place] = draw(
            st.sampled_from(ODDITIES) | st.sampled_from(parts) | st.text(max_size=4)
        )
    return "".join(parts)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(text=damaged() | st.text(), encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_damaged_file_gives_good_marks_or_an_input_error(text, encoding, read):
    with suppress(InputError):
        for mark in read(text, encoding).marks:
            assert TIC_SCHEME.allows(mark)
            assert 0 <= mark.start_ms < mark.end_ms <= HOUR_MS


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
