import io
import json
from itertools import count
from threading import Event
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.test import Client
from django.urls import reverse

from reviewapp.accounts.credentials import create_account
from reviewapp.accounts.models import User
from reviewapp.analysis import child, ingest, jobs, work
from reviewapp.analysis.files import scratch_folder
from reviewapp.assessments import ASSESSMENTS
from reviewapp.review import routing
from reviewapp.review.models import Case
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import Role, Study
from reviewapp.studies.setup import create_study
from tests.reviewapp.browser import page  # noqa: F401
from tests.reviewapp.servers import postgres_url, redis_url, site  # noqa: F401
from tests.reviewapp.stations import PASSWORD, in_process
from tests.reviewapp.tapping import Tapping

serial = count()


def make_user(name):
    user = User(name=name.title(), email=f"{name}@example.org")
    user.set_password(PASSWORD)
    create_account(user)
    return user


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def url(name, study, *rows):
    return reverse(name, args=[study.id, *(row.id for row in rows)])


def run_jobs():
    for lane in reversed(jobs.LANES):
        work.drain(lane, Event())


def upload(study, *, code=None, reference="", file_name="taps.json", **script):
    number = next(serial)
    content = json.dumps({"label": "slow", "confidence": 0.6, "take": number} | script).encode()
    with scratch_folder() as folder:
        arrival = ingest.receive(io.BytesIO(content).read, len(content), file_name, folder)
        return ingest.add_recording(
            study, arrival, "tapping", code or f"P-{number}", reference, None
        )


@pytest.fixture
def app(db, settings, tmp_path, monkeypatch):
    """An empty installation that knows the tapping assessment."""
    monkeypatch.setitem(ASSESSMENTS, "tapping", Tapping())
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()


@pytest.fixture
def study(app):
    return create_study(Study(name="Pilot"), make_user("founder"))


@pytest.fixture
def cast(study):
    """The study's members: one for each role, and its founder, who holds all three."""
    founder = study.members.get()
    members = {role.value: set_roles(study, make_user(role), [role], founder.user) for role in Role}
    return SimpleNamespace(founder=founder, **members)


@pytest.fixture
def make_case(study, monkeypatch):
    """Puts a recording through its jobs, without the cost of a child process for each."""

    def make(study=study, draw=0.5, **details):
        recording = upload(study, **details)
        with monkeypatch.context() as patch:
            patch.setattr(work, "run_child", in_process)
            patch.setattr(child, "BACKGROUND_NICENESS", 0)
            patch.setattr(routing, "draw", lambda: draw)
            run_jobs()
        return Case.objects.get(recording=recording)

    return make
