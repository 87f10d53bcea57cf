from zipfile import ZipFile

import pytest

from pipeline.errors import InputError
from pipeline.tracking.weights import SHA256, ensure_networks, network_path, networks_folder

MESH = "face_landmark.tflite"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The real networks' folder, on a machine that has none of its own."""
    folder = networks_folder()
    monkeypatch.setenv("MOTORLENS_NETWORKS", str(tmp_path / "networks"))
    return folder


def wheel(path, content):
    with ZipFile(path, "w") as file:
        for name in SHA256:
            file.writestr(f"mediapipe/modules/some/{name}", content(name))
    return path


def test_missing_networks_are_named_and_never_fetched_by_an_analysis(installed):
    with pytest.raises(InputError, match="fetch_networks"):
        network_path(MESH)


def test_networks_install_from_a_wheel_and_are_repaired_from_a_folder(installed, tmp_path):
    ensure_networks(wheel(tmp_path / "m.whl", lambda name: (installed / name).read_bytes()))
    network_path(MESH).write_bytes(b"damaged")
    ensure_networks(installed)
    assert network_path(MESH).read_bytes() == (installed / MESH).read_bytes()


def test_other_networks_are_refused(installed, tmp_path):
    with pytest.raises(InputError, match="is not the one from"):
        ensure_networks(wheel(tmp_path / "m.whl", lambda name: b"other"))
    with pytest.raises(InputError, match="does not hold"):
        ensure_networks(tmp_path)
    assert not list(networks_folder().iterdir())
