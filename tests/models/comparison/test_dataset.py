import numpy as np
import pandas as pd
import pytest

from models.evaluation.comparison.dataset import GIVES_AWAY, read_dataset
from pipeline.errors import InputError
from tests.needs import shared

ILL = np.arange(40) >= 20


def read(tmp_path, **columns):
    usual = {
        "person": np.arange(40) // 2,
        "diagnosis": np.where(ILL, "ALS", "Healthy"),
        "pitch": np.random.default_rng(0).normal(size=40) + ILL,
    }
    pd.DataFrame(usual | columns).to_csv(tmp_path / "table.csv", index=False)
    return read_dataset(tmp_path / "table.csv", "diagnosis", "person")


def test_columns_that_give_the_label_away_are_named_and_left_out(tmp_path):
    data = read(
        tmp_path,
        severity=np.where(ILL, np.arange(40), 0),
        years_ill=np.where(ILL, np.arange(40) % 3, np.nan),
        ward=np.where(ILL, np.tile(["a", "c"], 20), "b"),
        sex=np.tile(["F", "M"], 20),
        file=[f"{n}.wav" for n in range(40)],
        site=1,
    )

    assert data.features == ("pitch", "sex")
    assert data.left_out == dict.fromkeys(["severity", "years_ill", "ward"], GIVES_AWAY) | {
        "file": "it is text",
        "site": "it never varies",
    }
    assert data.labels == ("healthy", "als")


@pytest.mark.parametrize(
    ("codes", "people"),
    [
        ([f"S{n // 4}_{n % 4}" for n in range(40)], 10),
        ([f"S{n // 4}_{n % 4}" for n in range(39)] + ["S10"], 11),
        ([f"{'PD' if n >= 20 else 'HC'}_{n}" for n in range(40)], 40),
        ([f"P-{n}" for n in range(40)], 40),
        ([f"{'pP'[n % 2]}{n // 2} " for n in range(40)], 20),
    ],
)
def test_a_recordings_number_is_not_part_of_the_person(tmp_path, codes, people):
    assert len(set(read(tmp_path, person=codes).people)) == people


def test_unlabelled_rows_are_counted_out(tmp_path):
    data = read(tmp_path, diagnosis=[None, "0.0", *ILL[2:].astype(int)])
    assert (len(data.rows), data.labels) == (39, ("0", "1"))
    assert data.notes == ("Rows with no label are left out: 1.",)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"diagnosis": "PD"}, "2 to 12 different labels, not 1"),
        ({"diagnosis": ["rare"] * 2 + ["common"] * 38}, "Only one person has the label 'rare'"),
        ({"person": [None, *range(39)]}, "Line 2 has no 'person'"),
        ({"pitch": ILL * 1}, "No column is left"),
    ],
)
def test_what_cannot_be_compared_is_refused(tmp_path, columns, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, **columns)


def test_both_uci_tables_are_read_as_distributed():
    little = read_dataset(shared("uci-parkinsons/parkinsons.data"), "status", "name")
    sakar = read_dataset(shared("uci-sakar2013/train_data.txt"), "class", "id")

    assert (little.rows.shape, len(set(little.people)), little.left_out) == ((195, 22), 32, {})
    assert (sakar.rows.shape, len(set(sakar.people))) == ((1040, 26), 40)
    assert sakar.left_out == {"UPDRS": GIVES_AWAY}


@pytest.mark.parametrize("name", ["S{}_{}.wav", "site/S{}-take{}.m4a"])
def test_file_names_do_not_pass_for_people(name, tmp_path):
    data = read(tmp_path, person=[name.format(*divmod(row, 2)) for row in range(40)])
    assert len(set(data.people)) == 20


@pytest.mark.parametrize("well", ["Controls", "Unaffected", "Non-ALS", "Healthy volunteer"])
def test_the_healthy_are_not_the_positive_label(well, tmp_path):
    labels = np.where(ILL, "ALS", well).astype(object)
    labels[:2] = "Unknown"
    assert read(tmp_path, diagnosis=labels).labels == (well.lower(), "als")
    turned = read_dataset(tmp_path / "table.csv", "diagnosis", "person", positive=well)
    assert turned.labels == ("als", well.lower())
