import io
import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from tests.needs import ROOT
from tests.pipeline.workbooks import several_sheets

HEADER = "participant,reference,predicted,confidence"


def papers_rows():
    """160 confident with 153 right, and 54 doubtful with 40 right."""
    groups = [(153, True, 0.9), (7, False, 0.97), (40, True, 0.89), (14, False, 0.6)]
    outcomes = [(right, confidence) for count, right, confidence in groups for _ in range(count)]
    labels = "tourette", "control"
    return [
        (f"P{n % 70}", labels[n % 2], labels[(n + (not right)) % 2], confidence)
        for n, (right, confidence) in enumerate(outcomes)
    ]


@pytest.fixture
def evaluate(tmp_path):
    def run(lines, *options):
        (table := tmp_path / "table.csv").write_text("\n".join(lines))
        call_command("evaluate", "hybrid", table, *options, stdout=(output := io.StringIO()))
        return json.loads(output.getvalue()) if "--json" in options else output.getvalue()

    return run


@pytest.fixture
def paper():
    return [HEADER, *(",".join(map(str, row)) for row in papers_rows())]


def test_the_papers_counts_with_no_database(paper, tmp_path):
    (tmp_path / "paper.csv").write_text("\n".join(paper))
    command = [sys.executable, ROOT / "manage.py", "evaluate", "hybrid", "--json", "paper.csv"]
    environment = os.environ | {
        "MOTORLENS_HOME": "home",
        "DJANGO_SETTINGS_MODULE": "reviewapp.settings",
    }
    figures = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))
    names = "share_reviewed", "confident_accuracy", "doubtful_accuracy", "overall_balanced_accuracy"
    assert [round(100 * figures[name], 1) for name in names] == [25.2, 95.6, 74.1, 95.5]
    assert not (tmp_path / "home").exists()


def test_the_options_and_the_advice(paper, evaluate):
    assert "No threshold can be shown to reach 95.0 %" in evaluate(paper)
    assert "Recommended: 0.7." in evaluate(paper, "--target", "0.8")
    figures = evaluate(paper, "--json", "--threshold", "1", "--expert-accuracy", "0.8")
    assert (figures["share_reviewed"], figures["confident_accuracy"]) == (1, None)
    assert figures["overall_balanced_accuracy"] == pytest.approx(0.8)
    with pytest.raises(CommandError, match="--threshold must be from 0 to 1, not 90"):
        evaluate(paper, "--threshold", "90")


@pytest.mark.parametrize(("name", "unit"), [("Confidence", " %"), ("Confidence (%)", "")])
def test_a_spreadsheets_spelling_changes_nothing(name, unit, paper, evaluate):
    rows = [
        f"{100 * confidence:.1f}{unit};{predicted.upper()};{reference.title()} ;{code.lower()}"
        for code, reference, predicted, confidence in papers_rows()
    ]
    lines = ["Results", f"{name};Predicted;Reference;Participant", *rows]
    assert evaluate([line.replace(".", ",") for line in lines], "--json") == evaluate(
        paper, "--json"
    )


def test_gaps_are_counted_and_a_constant_model_is_at_chance(evaluate):
    rows = ["1,a,a,0.95", "2,a,a,0.95", "3,b,a,0.95", "4,,a,0.95", "5,b,,"]
    figures = evaluate([HEADER, *rows], "--json")
    assert "2 'b' (never predicted" in evaluate([HEADER, *rows])
    assert (figures["without_reference"], figures["without_prediction"]) == (1, 1)
    assert (figures["share_reviewed"], figures["model_balanced_accuracy"]) == pytest.approx(
        (0.2, 0.5)
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("3,a,a,95", "Line 4 has the confidence '95'"),
        ("3,a,a,-0.1", "not from 0 to 1"),
        ("3,a,a,high", "Line 4 has 'high'"),
        ("3,a,a,", "Line 4 has a prediction but no confidence"),
        (",a,a,0.9", "Line 4 names no participant"),
        ("3,tourette,GTS,0.9", "'gts' is never a reference"),
    ],
)
def test_a_bad_row_is_named(row, message, evaluate):
    with pytest.raises(CommandError, match=message):
        evaluate([HEADER, "1,a,a,0.9", "2,b,b,0.9", row])


def test_other_columns_and_spellings_change_no_figure(paper, evaluate):
    def figures(lines):
        found = evaluate(lines, "--json")
        return [found[key] for key in ("confident_accuracy", "overall_balanced_accuracy")]

    rated = [f"{HEADER},Expert confidence (%)", *(f"{row},60" for row in paper[1:])]
    numbered = [row.replace("tourette", "1.0", 1).replace("tourette", "1") for row in paper]
    spaced = [row.replace(",", "  ") for row in paper]
    unknown = [*paper, *(f"X,{word},control,0.99" for word in ("Unknown", "pending", "tbd"))]
    for lines in (rated, numbered, spaced, unknown):
        assert figures(lines) == pytest.approx(figures(paper))


def test_the_probability_of_one_label_is_not_taken_for_a_confidence(evaluate):
    rows = (
        f"{person},{true},{given},{p if given == 'tourette' else 1 - p}"
        for person, true, given, p in papers_rows()
    )
    with pytest.raises(CommandError, match="Every prediction of 'control'"):
        evaluate([HEADER, *rows])


def test_a_table_on_two_sheets_is_not_read_in_part(tmp_path):
    rows = [[HEADER.split(","), *part] for part in (papers_rows()[:99], papers_rows()[99:])]
    (tmp_path / "sites.xlsx").write_bytes(several_sheets(*rows))
    with pytest.raises(CommandError, match="2 sheets have these columns"):
        call_command("evaluate", "hybrid", tmp_path / "sites.xlsx")


def test_a_label_that_the_terminal_cannot_spell_is_escaped(paper, tmp_path):
    (tmp_path / "paper.csv").write_text("\n".join(paper).replace("control", "témoin"), "utf-8")
    command = [sys.executable, ROOT / "manage.py", "evaluate", "hybrid", tmp_path / "paper.csv"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"t\xe9moin" in printed
