import os
import sqlite3
from contextlib import closing, suppress
from datetime import timedelta
from threading import Event
from types import SimpleNamespace
from uuid import uuid4

import psutil
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.utils import DatabaseErrorWrapper, OperationalError
from django.utils import timezone

from benchmarks.servers import free_port
from reviewapp.analysis import broker, files, jobs, strays, work
from reviewapp.analysis.models import Job, Measurement
from reviewapp.audit.models import Entry
from reviewapp.review.models import Case
from tests.reviewapp.conftest import browser_of, run_jobs, upload, url
from tests.reviewapp.servers import decoders_of
from tests.reviewapp.stations import add_file


def expire_leases():
    Job.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))


def test_a_prediction_does_not_wait_for_the_playback_copy(study, cast, settings):
    recording = upload(study, label="fading", confidence=0.7)
    work.drain("analysis", Event())
    case = Case.objects.get()
    assert (case.prediction.label, case.prediction.confidence) == ("fading", 0.7)
    assert case.prediction.model_version == recording.assessment.starter.version
    expert = browser_of(cast.expert.user)
    assert "not ready yet" in expert.get(url("case", study, case)).text

    run_jobs()
    assert "<audio" in expert.get(url("player", study, recording)).text
    assert not list(settings.SCRATCH_ROOT.iterdir())


@pytest.mark.parametrize(
    ("trouble", "code", "attempts"),
    [("truncated", "truncated", 1), ("crash", "crashed", 3), ("hang", "stalled", 1)],
)
def test_a_bad_file_fails_alone_and_by_name(trouble, code, attempts, study, settings):
    bad = upload(study, trouble=trouble)
    good = upload(study)
    job = jobs.claim("analysis")
    usual, settings.JOB_STALL_S = settings.JOB_STALL_S, 1 if trouble == "hang" else 60
    work.perform(job, Event())
    settings.JOB_STALL_S = usual
    work.drain("analysis", Event())
    job = bad.analysis_job
    assert (job.state, job.error_code, job.attempts) == ("failed", code, attempts)
    assert Case.objects.get().recording == good
    assert len(decoders_of(psutil.Process())) == 1


def test_a_failure_is_shown_and_can_be_retried(study, cast):
    recording = upload(study, trouble="truncated")
    work.drain("analysis", Event())
    coordinator = browser_of(cast.coordinator.user)
    assert "The file is truncated." in coordinator.get(url("recordings", study)).text
    for _ in range(2):
        page = coordinator.post(url("retry", study, recording.analysis_job), follow=True)
    assert "Waiting for a worker" in page.text
    assert Entry.objects.filter(action="job.retried").count() == 1


def test_a_failed_playback_copy_spares_the_prediction_and_is_shown(study, cast, make_case):
    case = make_case(sound="garbled")
    assert (
        "The sound is garbled." in browser_of(cast.expert.user).get(url("case", study, case)).text
    )
    failed = browser_of(cast.coordinator.user).get(url("recordings", study), {"state": "failed"})
    assert url("retry", study, case.recording.playback_job) in failed.text


def test_a_worker_that_lost_its_lease_keeps_nothing(study, settings, monkeypatch):
    upload(study)
    slow = jobs.claim("analysis")
    jobs.sweep()
    assert jobs.claim("analysis") is None
    expire_leases()
    jobs.sweep()
    successor = jobs.claim("analysis")
    with pytest.raises(jobs.LeaseLostError):
        jobs.renew(slow, 0.5)

    monkeypatch.setattr(jobs, "renew", lambda job, progress: None)  # It gets as far as committing.
    work.perform(slow, Event())
    assert not Measurement.objects.exists()
    work.perform(successor, Event())
    assert Measurement.objects.count() == Case.objects.count() == 1
    assert len(list(settings.MEDIA_ROOT.rglob("measurement*"))) == 1


def test_a_file_that_was_on_its_way_into_storage_does_not_outlive_its_job(
    app, settings, tmp_path, monkeypatch
):
    beaten = Event()

    def cancelled(progress):
        beaten.set()
        raise jobs.LeaseLostError

    monkeypatch.setattr(os, "fsync", lambda _: beaten.wait(30))  # A slow disk.
    (path := tmp_path / "face.mp4").touch()
    with pytest.raises(jobs.LeaseLostError), files.storing(path, "playback", uuid4(), cancelled):
        pass
    assert not list(settings.MEDIA_ROOT.rglob("playback*"))


def test_a_file_that_a_locked_database_refused_is_not_left_in_storage(app, settings, tmp_path):
    (path := tmp_path / "face.mp4").touch()
    database, sqlite = tmp_path / "locked.sqlite3", SimpleNamespace(Database=sqlite3)
    with (
        closing(sqlite3.connect(database)) as one,
        closing(sqlite3.connect(database, timeout=0)) as other,
    ):
        one.execute("BEGIN IMMEDIATE")
        with (
            pytest.raises(OperationalError, match="locked"),
            files.storing(path, "original", uuid4()),
            DatabaseErrorWrapper(sqlite),
        ):
            other.execute("BEGIN IMMEDIATE")
    assert not list(settings.MEDIA_ROOT.rglob("original*"))


def test_an_original_is_removed_only_if_its_sender_died_without_recording_it(study, settings):
    recorded, lost = add_file(study, b"{1", "taps.json", "tapping", "P1"), uuid4()
    stray = default_storage.save(f"{files.folder_of(lost)}/original", ContentFile(b"a face"))
    with suppress(SystemExit), strays.arriving(lost), strays.arriving(recorded.id):
        strays.remove_strays()
        assert default_storage.exists(stray)
        raise SystemExit
    strays.remove_strays()
    assert not default_storage.exists(stray)
    assert default_storage.exists(recorded.file.name)
    assert not list(settings.SCRATCH_ROOT.iterdir())


def test_a_long_job_keeps_its_scratch_folder(study, monkeypatch):
    def measure_for_hours(job, folder, heartbeat):
        os.utime(folder, (0, 0))
        heartbeat(0.5)
        files.clear_abandoned_scratch()
        kept.append(folder.is_dir())

    kept = []
    monkeypatch.setitem(work.TASKS, "analysis", measure_for_hours)
    upload(study)
    work.drain("analysis", Event())
    assert kept == [True]


def test_the_sweep_gives_up_at_the_attempt_limit(study):
    recording = upload(study)
    for _ in range(jobs.MAX_ATTEMPTS):
        assert jobs.claim("analysis")
        expire_leases()
        jobs.sweep()
    assert recording.analysis_job.state == "failed"


def test_a_single_upload_goes_before_an_import(study):
    for number in range(3):
        add_file(study, b"{%d" % number, "taps.json", "tapping", "P1", bulk=True)
    single = upload(study)
    assert jobs.claim("analysis").recording == single


def test_one_child_serves_job_after_job(study):
    children = []
    for _ in range(2):
        upload(study)
        work.drain("analysis", Event())
        children += decoders_of(psutil.Process())
    assert children[0] == children[1]


def test_shutting_down_hands_the_job_back_at_no_cost(study):
    recording = upload(study, trouble="hang")
    stopping = Event()
    stopping.set()
    work.perform(jobs.claim("analysis"), stopping)
    assert (recording.analysis_job.state, recording.analysis_job.attempts) == ("queued", 0)
    assert not decoders_of(psutil.Process())


@pytest.mark.skipif(os.environ.get("TEST_REDIS_URL") is not None, reason="the broker is Redis")
def test_the_folder_broker_passes_over_unfinished_and_empty_messages(settings):
    (settings.HOME / "broker" / "0_a.draft").write_text('{"half')
    (settings.HOME / "broker" / "0_b.spare.msg").touch()
    broker.wake("spare")
    with broker.app.connection_for_read() as connection:
        channel = connection.default_channel
        assert channel.basic_get("spare").decode()[0] == ["spare"]
        assert channel.basic_get("spare") is None


def test_waking_a_worker_raises_nothing_while_redis_is_down(site):
    site.environment["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    assert site.call(broker.wake, "analysis") == ""
