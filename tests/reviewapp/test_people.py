"""Picking another person in a tic recording, which takes a job."""

import json

import pytest

from pipeline.synthetic.repertoire import peak
from pipeline.synthetic.writer import write_video
from reviewapp.analysis import jobs
from reviewapp.analysis.models import Job
from reviewapp.review.models import Case
from reviewapp.review.verdicts import record_verdict
from tests.reviewapp.conftest import browser_of, run_jobs, url
from tests.reviewapp.stations import add_file, in_process, two_people


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("people") / "two.mp4"
    write_video(path, two_people([peak({})] * 12), fps=5)
    return path.read_bytes()


@pytest.fixture
def case(study, clip, monkeypatch):
    # The decoder's thread reports the progress, and cannot share the test's database.
    monkeypatch.setattr(jobs, "renew", lambda job, progress: None)
    with in_process():
        add_file(study, clip, "two.mp4", "tics", "P1")
        run_jobs()
        yield Case.objects.get()


def pick(member, case, correction):
    fields = {"basis": case.shown.measurement_id, "correction": json.dumps(correction)}
    return browser_of(member.user).post(url("correct", case.study, case), fields, follow=True).text


def test_only_another_of_the_people_is_measured_and_the_routing_stands(case, cast):
    for wrong in ({"person": 0}, {"person": 2}, {"person": "1"}, {"person": 1, "note": "x"}, [1]):
        assert "Pick another of the people" in pick(cast.expert, case, wrong)
    assert "Waiting for a worker" in pick(cast.expert, case, {"person": 1})
    assert "already being measured" in pick(cast.expert, case, {"person": 1})
    run_jobs()
    first, case = case.prediction, Case.objects.get()
    assert (case.prediction, case.routings.count(), case.shown.evidence["person"]) == (first, 1, 1)
    overlay = browser_of(cast.expert.user).get(url("overlay", case.study, case.recording)).json()
    assert all(frame["view"][0] > 360 for frame in overlay["frames"])

    pick(cast.expert, case, {"person": 0})
    run_jobs()
    assert Case.objects.get().shown.measurement.sha256 == first.measurement.sha256


def test_a_verdict_that_comes_first_keeps_the_measurement_that_was_read(case, cast):
    pick(cast.expert, case, {"person": 1})
    record_verdict(case, cast.expert, "control")
    run_jobs()
    assert Case.objects.get().corrected is None
    assert Job.objects.get(task=Job.Task.CORRECTION).state == Job.State.DONE
