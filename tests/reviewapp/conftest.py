import json
from itertools import count
from threading import Event
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.test import Client
from django.urls import reverse

from pipeline.types import ignore_progress
from reviewapp.accounts.credentials import create_account
from reviewapp.accounts.models import User
from reviewapp.analysis import isolation, jobs, work
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit.verification import Report, check_records
from reviewapp.review import routing
from reviewapp.review.models import Case
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import Role, Study
from reviewapp.studies.setup import create_study
from tests.reviewapp.browser import page  # noqa: F401
from tests.reviewapp.servers import broker, bucket, postgres, site  # noqa: F401
from tests.reviewapp.stations import PASSWORD, add_file, in_process
from tests.reviewapp.tapping import Tapping

serial = count()


def pytest_itemcollected(item):
    if {"site", "page", "station", "postgres"} & set(item.fixturenames):
        item.add_marker("outside")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The files that wait on servers go first, so that none is left to run alone at the end."""
    slow = {item.path for item in items if item.get_closest_marker("outside")}
    items.sort(key=lambda item: item.path not in slow)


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
    return add_file(study, content, file_name, "tapping", code or f"P-{number}", reference)


@pytest.fixture
def app(db, settings, tmp_path, monkeypatch, request):
    """An empty installation that knows the tapping assessment.

    Whatever a test writes must be sealed in the log, unless it is marked as one that `tampers`.
    """
    monkeypatch.setitem(ASSESSMENTS, "tapping", Tapping())
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()
    yield
    isolation.retire_child()
    if not request.node.get_closest_marker("tampers"):
        check_records(Report(), [], ignore_progress)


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
        with monkeypatch.context() as patch, in_process():
            patch.setattr(routing, "draw", lambda: draw)
            run_jobs()
        return Case.objects.get(recording=recording)

    return make
