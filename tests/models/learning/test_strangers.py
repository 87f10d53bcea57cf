"""Whatever a model file holds, loading and predicting give a sound result or an `InputError`."""

import io
import json
import random
import struct
import tracemalloc
from dataclasses import asdict, replace
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from models.files import Description, ModelFile, read_description, save_model
from models.tics.training import fit_detector
from pipeline import archive
from pipeline.errors import InputError
from reviewapp.assessments import ASSESSMENTS
from tests.models.learning.cohorts import face, stored, voice, walk

ROUNDS = 150
ODD_VALUES = [None, True, -1, 0, 1, 1e11, 1e308, 1e-320, 10**400, float("nan"), "", "\0", "\ud800"]
ODD_VALUES += [[], [1], [[]], {}, {"": None}, "core", "twelve measures", "main.json"]
ODD_ARRAYS = [
    *(lambda a, kind=kind: a.astype(kind) for kind in (bool, "u1", "i1", ">f2", complex, "U1")),
    *(lambda a, by=by: a * by for by in (0, -1, 1e11, 1e-300, np.nan)),
    *(lambda a: a[1:], lambda a: a[:0], lambda a: a[..., :1], lambda a: a[..., :0]),
    *(lambda a: a[None], lambda a: a[..., None], lambda a: a[0], lambda a: a[::-1], np.transpose),
    lambda a: np.concatenate([a, a], axis=-1),
]


def small_model(kind):
    model = ASSESSMENTS[kind].load()
    if kind == "tics":
        features = face(1)[1].features
        return replace(model, detector=fit_detector(features, features[:, 0] > 0.01, 0))
    if kind == "gait":
        best = max(model.heads, key=lambda h: sum(bool(s.estimator) for s in h.severities.values()))
        return replace(model, heads=tuple(replace(best, from_video=v) for v in (True, False)))
    return model


def members_of(record):
    with ZipFile(stored(record)) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(members, compression=0):
    file = io.BytesIO()
    with ZipFile(file, "w", compression) as target:
        for name, content in members.items():
            target.writestr(name, content)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in list(keys)[:8]:
        yield value, key
        yield from places(value[key])


def flipped(content, rng, within):
    changed = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        changed[rng.choice(range(len(content))[within])] = rng.randrange(256)
    return bytes(changed)


def mutated(members, rng):
    name = rng.choice([name for name in members if name.endswith(".npy")])
    match rng.choice("jjjaaahz"):
        case "j":
            document = json.loads(members["main.json"])
            holder, key = rng.choice(list(places(document)))
            holder[key] = rng.choice([*ODD_VALUES, name])
            if rng.random() < 0.2:
                del holder[key]
            return zipped(members | {"main.json": json.dumps(document)})
        case "a":
            with np.errstate(all="ignore"):
                array = rng.choice(ODD_ARRAYS)(np.load(io.BytesIO(members[name])))
            return zipped(members | {name: npy(array)})
        case "h":
            return zipped(members | {name: flipped(members[name], rng, slice(80))})
    return flipped(zipped(members, ZIP_DEFLATED), rng, slice(-300, None))


@pytest.mark.parametrize("kind", ASSESSMENTS)
def test_a_mutated_model_is_refused_or_predicts_soundly(kind, tmp_path):
    assessment, members, refused = ASSESSMENTS[kind], members_of(small_model(kind)), 0
    made = {"tics": lambda: face(1)[1], "gait": lambda: walk(0, 1.4), "voice": lambda: voice(0)}
    measurement, causes = stored(made[kind]()), ""
    for seed in range(ROUNDS):
        (tmp_path / "model").write_bytes(mutated(members, random.Random(seed)))
        model = ModelFile.at(kind, tmp_path / "model")
        try:
            assessment.load(model)
        except InputError as error:
            refused += 1
            causes += error.message
            continue
        result = assessment.predict(measurement, model)
        json.dumps(asdict(result), allow_nan=False, ensure_ascii=False).encode()
        assert sum(result.prediction.probabilities.values()) == pytest.approx(1, abs=0.01)
        assessment.figures(result.evidence), assessment.explained(result.explanation)
        assessment.plot(result.evidence), assessment.table(result.evidence)
    assert ROUNDS / 2 < refused < ROUNDS
    assert causes.isprintable()


def declaring(shape):
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


def understated(content):
    """The first member's size, in the zip's directory, is given as 100 bytes."""
    at = content.index(b"PK\1\2") + 24
    return content[:at] + struct.pack("<I", 100) + content[at + 4 :]


ZEROS = bytes(40 * 2**20)
HOSTILE = {
    "more than is allowed": lambda m: zipped(m | {"main/means.npy": ZEROS}, ZIP_DEFLATED),
    "Bad CRC": lambda m: understated(zipped({"main.json": ZEROS}, ZIP_DEFLATED)),
    "unknown way": lambda m: zipped(m, ZIP_BZIP2),
    "size that it declares": lambda m: zipped(m | {"main/means.npy": declaring((10**6, 10**6))}),
    "that it declares": lambda m: zipped(m | {"main/means.npy": declaring((10**15, 0))}),
    "Stack overflow": lambda m: zipped({"main.json": "[" * 100_000}),
    "used twice": lambda m: zipped(m | {"main.json": m["main.json"].replace(b"/sds", b"/means")}),
    "do not match": lambda m: zipped(m | {"main/means.npy": npy(np.ones(3))}),
    "holds a TicModel": lambda m: ASSESSMENTS["tics"].starter.model.read_bytes(),
}


@pytest.mark.parametrize("cause", HOSTILE)
def test_a_hostile_file_is_refused_in_little_memory(cause, tmp_path):
    (tmp_path / "model").write_bytes(HOSTILE[cause](members_of(small_model("voice"))))
    tracemalloc.start()
    with pytest.raises(InputError, match=cause):
        ASSESSMENTS["voice"].load(ModelFile.at("voice", tmp_path / "model"))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 4 * 2**20


def test_a_forest_that_would_take_for_ever_is_refused():
    forest, nodes = ASSESSMENTS["tics"].load().detector.forest, 5000
    chain = np.arange(1, nodes + 1).clip(max=nodes - 1)
    arrays = chain[:1], np.column_stack([chain, chain]), 0 * chain, 0.0 * chain, np.ones((nodes, 2))
    with pytest.raises(ValueError, match="too large"):
        type(forest)(*arrays, 1)


def test_one_file_carries_the_model_with_its_card_and_recipe(tmp_path):
    description = Description("voice", "voice-1", "# Card", {"Seed": "0"})
    save_model(tmp_path / "model", small_model("voice"), description)
    model = ModelFile.at("voice", tmp_path / "model")
    assert read_description(model.path) == description
    assert ASSESSMENTS["voice"].load(model).inputs == small_model("voice").inputs
    archive.save(tmp_path / "model", description, description=replace(description, card="\0"))
    with pytest.raises(InputError, match="cannot be stored"):
        read_description(model.path)
