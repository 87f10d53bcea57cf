"""Studies whose recordings are their own measurements, so that nothing is decoded."""

import shutil
from contextlib import contextmanager
from unittest.mock import patch

from models.files import Description, save_model
from reviewapp.analysis.files import scratch_folder
from reviewapp.assessments import ASSESSMENTS
from reviewapp.review.models import Case
from reviewapp.training.versions import import_version
from tests.models.learning.cohorts import stored
from tests.reviewapp.conftest import run_jobs
from tests.reviewapp.stations import add_file, in_process


@contextmanager
def undecoded(kind):
    def copy(self, recording, target, progress):
        shutil.copy(recording, target)

    def nothing(*arguments):
        return None

    changes = {"measure": copy, "check": nothing, "write_playback": nothing}
    with patch.multiple(type(ASSESSMENTS[kind]), **changes), in_process():
        yield


def add_case(study, kind, measurement, code, reference=""):
    with undecoded(kind):
        recording = add_file(study, stored(measurement).getvalue(), "a.bin", kind, code, reference)
        run_jobs()
    return Case.objects.get(recording=recording)


def add_version(member, card="# From elsewhere"):
    """Imports the voice starter under another card."""
    voice = ASSESSMENTS["voice"]
    with scratch_folder() as folder:
        description = Description("voice", voice.pipeline_version, card, {"items": "<i>many</i>"})
        save_model(folder / "model.zip", voice.load(), description)
        return import_version(member, folder / "model.zip")
