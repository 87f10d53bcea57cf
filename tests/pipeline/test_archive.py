import io
import json
from dataclasses import dataclass
from zipfile import ZipFile

import numpy as np
import pytest

from pipeline import archive
from pipeline.errors import InputError
from pipeline.quality import Finding
from pipeline.types import Floats


@dataclass(frozen=True)
class Sample:
    values: Floats
    findings: tuple[Finding, ...]
    limits: dict[str, float]
    note: str | None


SAMPLE = Sample(
    np.array([[1.5, np.nan]], np.float32), (Finding("a", "ü", False),), {"x": 2.0}, None
)


def saved(record=SAMPLE):
    file = io.BytesIO()
    archive.save(file, record)
    return file


def edited(name, edit):
    file = io.BytesIO()
    with ZipFile(saved()) as source, ZipFile(file, "w") as target:
        for member in source.namelist():
            target.writestr(
                member, edit(source.read(member)) if member == name else source.read(member)
            )
    return file


def test_a_record_comes_back_whole_and_always_has_the_same_bytes():
    loaded = archive.load(saved(), Sample)
    np.testing.assert_array_equal(loaded.values, SAMPLE.values, strict=True)
    assert (loaded.findings, loaded.limits, loaded.note) == (SAMPLE.findings, SAMPLE.limits, None)
    assert saved(loaded).getvalue() == saved().getvalue()


def pickled(_):
    file = io.BytesIO()
    np.save(file, np.array([print]))
    return file.getvalue()


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (io.BytesIO(b"text"), "not a zip file"),
        (saved(Finding("a", "b")), "holds a Finding"),
        (edited("main.json", lambda text: json.dumps(json.loads(text) | {"format": 2})), "newer"),
        (edited("main.json", lambda text: text.replace(b"2.0", b'"two"')), "not of type float"),
        (edited("main/values.npy", pickled), "other than plain numbers"),
    ],
)
def test_any_other_file_is_refused_with_its_cause(file, cause):
    with pytest.raises(InputError, match=cause):
        archive.load(file, Sample)
