"""The package as a site gets it: built here, and installed where the checkout cannot be seen."""

import json
import re
import subprocess
import sys
import sysconfig
import venv
from zipfile import ZipFile

import requests

from pipeline.synthetic.vowels import Vowel
from tests.needs import ROOT
from tests.reviewapp.servers import site  # noqa: F401

PLACES = {
    "pipeline": "",
    "models": "",
    "reviewapp": "",
    "static": "reviewapp/",
    "templates": "reviewapp/",
}


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def test_an_installed_wheel_serves_pages_and_analyses_a_file(site, tmp_path):  # noqa: F811
    pip("wheel", "--no-index", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    sources = {
        f"{place}{path.relative_to(ROOT)}"
        for folder, place in PLACES.items()
        for path in (ROOT / folder).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with ZipFile(wheel) as archive:
        assert sources - set(archive.namelist()) == set()

    prefix = tmp_path / "installed"
    venv.create(prefix, symlinks=True)
    pip("--python", prefix / "bin" / "python", "install", "--no-index", "--no-deps", wheel)
    # The dependencies are borrowed. Python does not follow the .pth there that names the checkout.
    (packages,) = prefix.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    site.program = [prefix / "bin" / "motorlens"]
    site.environment.pop("PYTHONPATH", None)

    site.serve("--no-workers")
    address, first_account = site.links
    page = requests.get(first_account).text
    assert "Create the first account" in page
    assets = re.findall(r'"/(static/[^"]+)"', page)
    assert "static/css/base.css" in assets
    for path in [*assets, "static/plotly/plotly.min.js"]:
        assert requests.head(address + path).status_code == 200, path

    Vowel().write(tmp_path / "vowel.wav")
    result = json.loads(site.manage("analyze", "vowel.wav", "--kind", "voice", "--json"))
    assert result["prediction"]["label"] in ("parkinson", "control")
