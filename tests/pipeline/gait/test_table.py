import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.gait.findings import obstacle
from pipeline.gait.recording import is_table
from pipeline.gait.table import COLUMNS, measure_table, read_rows, table_strides
from tests.needs import shared
from tests.pipeline.gait.tables import stride_rows, write_table


def test_a_table_s_twelve_measures_come_back_as_they_went_in():
    rows = stride_rows()
    assert table_strides(rows).twelve_measures() == pytest.approx(rows[:, 1:])


def test_a_table_reads_the_same_as_a_spreadsheet_saves_it(tmp_path):
    rows = stride_rows()
    plain = write_table(tmp_path / "walk.ts", rows)
    saved = tmp_path / "walk.csv"
    body = plain.read_text().replace("\t", ";").replace(".", ",")
    saved.write_text("Walk 1\n\n" + ";".join("abcdefghijklm") + "\n" + body, "utf-8-sig")
    named = write_table(
        tmp_path / "named.tsv", rows[:, ::-1], header="\t".join(COLUMNS[::-1]), comments=""
    )
    commas = tmp_path / "commas.txt"
    commas.write_text(plain.read_text().replace(".", ","))
    for path in (plain, saved, named, commas):
        assert is_table(path)
        assert read_rows(path) == pytest.approx(rows, abs=1e-4)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows[:, :12], "13 columns"),
        (lambda rows: rows[:, ::-1], "do not add up"),
        (lambda rows: rows * 1000, "in seconds"),
        (lambda rows: rows[[0, 1, 1, 2]], "line 3"),
    ],
)
def test_another_table_is_refused_with_the_cause(spoil, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        is_table(write_table(tmp_path / "walk.ts", spoil(stride_rows())))


def test_a_turn_is_not_a_stride():
    rows = stride_rows()
    rows[30, [1, 7, 11]] += 2
    strides = table_strides(rows)
    assert len(strides) == 2 * len(rows) - 1
    assert strides.stride_s.max() < 1.2


def test_gaitndd_s_failed_switches_are_not_taken_for_gait():
    frozen, one_foot = (measure_table(shared(f"gaitndd/{name}.ts")) for name in ("als5", "hunt20"))
    assert [finding.code for finding in frozen.quality] == ["unusable_strides"]
    assert frozen.strides.start_s[~frozen.strides.left].max() < 180
    assert np.nanmax(frozen.strides.double_support_s / frozen.strides.stride_s) < 0.6
    assert obstacle(one_foot).code == "too_few_strides"
