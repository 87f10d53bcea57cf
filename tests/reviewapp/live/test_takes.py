"""Takes through the views, with a real watcher where one matters."""

import os
import time
from datetime import timedelta
from threading import Thread

import psutil
import pytest
from django.urls import reverse

from benchmarks.servers import wait_for
from pipeline.errors import InputError
from pipeline.synthetic.vowels import Vowel
from reviewapp.analysis.digests import sha256_of
from reviewapp.analysis.models import Recording
from reviewapp.live import takes, watching
from reviewapp.review.blinding import reading_mode
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.models import Study
from reviewapp.studies.participants import enrol
from reviewapp.training import versions
from reviewapp.uploads import transfer
from reviewapp.uploads.models import Upload
from reviewapp.withdrawals.withdrawing import withdraw
from tests.reviewapp.conftest import browser_of, run_jobs, url
from tests.reviewapp.stations import in_process
from tests.reviewapp.training.studies import add_version

TAKE = {"kind": "voice", "code": "P1", "filename": "take.webm"}


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path):
    settings.HOME = tmp_path


@pytest.fixture
def unwatched(monkeypatch):
    """As on a server whose watchers are all taken."""
    monkeypatch.setattr(watching, "WAIT_FOR_A_PLACE_S", 0)


@pytest.fixture(scope="module")
def vowel(tmp_path_factory):
    Vowel(duration_s=1.5).write(path := tmp_path_factory.mktemp("vowel") / "ah.mka")
    return path.read_bytes()


def begin(member, content=b"", **fields):
    answer = browser_of(member.user).post(url("begin_take", member.study), TAKE | fields).json()
    upload = Upload.objects.get(id=answer["upload"].rpartition("/")[2])
    transfer.append(upload, 0, [content] if content else [])
    return upload


def seen(upload, state):
    def answer():
        status = browser_of(upload.sender).get(url("glance", upload.study, upload)).json()
        return status["state"] == state and status

    return wait_for(answer)["glance"]


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def watchers():
    processes = psutil.process_iter(["ppid", "cmdline"], ad_value=[])  # A zombie has no command.
    mine = (p for p in processes if p.info["ppid"] == os.getpid())
    return [p for p in mine if "reviewapp.live.watcher" in p.info["cmdline"]]


def test_whoever_recorded_gives_an_assisted_verdict(study, cast, vowel):
    versions.promote(cast.coordinator, "voice", version := add_version(cast.coordinator))
    upload = begin(cast.founder, vowel, visit="Week 4")
    seen(upload, "watching")
    assert version.file.path in watchers()[0].cmdline()[-1]
    assert browser_of(cast.coordinator.user).get(url("glance", study, upload)).status_code == 404

    recording = transfer.finish(upload)
    likeliest = seen(upload, "ended")["results"]["likeliest"]
    with in_process():
        run_jobs()
    case = study.cases.get(recording=recording, recording__visit="Week 4")
    assert likeliest[0]["probability"] == pytest.approx(case.confidence, abs=0.01)
    assert reading_mode(cast.expert, case) == "measurements"
    assert record_verdict(case, cast.founder, "control").mode == "assisted"

    takes.sweep()
    assert seen(upload, "ended")
    for path in (upload.path.parent.parent / "live").iterdir():
        age(path, watching.GLANCE_KEPT_S + 1)
    wait_for(lambda: takes.sweep() or not seen(upload, "ended"))


def test_a_rehearsal_has_no_results_and_is_never_stored(study, cast, vowel):
    upload = begin(cast.coordinator, vowel, rehearsal=1, code="")
    wait_for(lambda: seen(upload, "watching")["usable"])
    assert seen(upload, "watching")["results"] is None
    with pytest.raises(InputError, match="never stored"):
        transfer.declare_length(upload, len(vowel))

    takes.sweep()
    assert upload.path.exists()
    study.uploads.update(created_at=upload.created_at - timedelta(seconds=takes.REHEARSAL_S + 11))
    takes.sweep()
    wait_for(lambda: watching.latest(upload)["state"] == "ended")
    assert not upload.path.exists()
    assert not any(rows.exists() for rows in (study.uploads, study.recordings, study.participants))


def test_watchers_are_limited_and_a_dead_one_gives_up_its_place(cast, settings, monkeypatch):
    settings.LIVE_WATCHERS = 1
    monkeypatch.setattr(watching, "WAIT_FOR_A_PLACE_S", 0.2)
    wait_for(lambda: not watchers())  # An earlier test's may still be on its way out.
    first = begin(cast.coordinator)
    (watcher,) = wait_for(watchers)
    seen(begin(cast.coordinator), "busy")
    watcher.kill()
    seen(first, "failed")
    third = begin(cast.coordinator)
    wait_for(watchers)
    transfer.discard(third)
    wait_for(lambda: watching.latest(third)["state"] == "ended")


def test_only_a_long_silence_finishes_a_take(study, cast, vowel, unwatched):
    dropped, closed = begin(cast.coordinator, vowel[:9999]), begin(cast.coordinator, vowel)
    empty, file = begin(cast.coordinator), transfer.begin(cast.coordinator, None, TAKE)
    transfer.append(file, 0, [vowel[:-2]])
    age(dropped.path, 60)
    for upload in (closed, empty, file):
        age(upload.path, 91)
    takes.sweep()
    assert [(each.id, each.is_live) for each in study.recordings.all()] == [(closed.id, True)]
    assert set(study.uploads.filter(recording=None)) == {dropped, file}


def test_a_chunk_that_waited_for_the_lock_cannot_alter_the_original(
    cast, vowel, unwatched, monkeypatch
):
    upload, ingest, refusals = begin(cast.coordinator, vowel), transfer._ingest, []

    def send_more(same):
        with pytest.raises(InputError) as refusal:
            transfer.append(same, len(vowel), [b"late"])
        refusals.append(refusal.value.code)

    late = Thread(target=send_more, args=[Upload.objects.get(id=upload.id)])
    monkeypatch.setattr(
        transfer, "_ingest", lambda own: late.start() or late.join(0.3) or ingest(own)
    )
    transfer.finish(upload)
    late.join()
    recording = Recording.objects.get()
    assert refusals == ["out_of_step"]
    assert sha256_of(upload.path.parent / recording.file.path) == recording.sha256


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"code": "gone"}, "has withdrawn"),
        ({"code": " "}, "Participant"),
        ({"kind": "tapping"}, "cannot be recorded"),
        ({"kind": "", "rehearsal": 1}, "cannot be recorded"),
    ],
)
def test_a_take_is_refused_before_it_begins(fields, cause, study, cast):
    withdraw(enrol(study, "Gone", "", None), cast.founder.user, erase=False)
    response = browser_of(cast.coordinator.user).post(url("begin_take", study), TAKE | fields)
    assert response.status_code == 400
    assert cause in response.json()["message"]
    assert not study.uploads.exists()


def test_the_demo_records_nothing(cast):
    browser = browser_of(cast.founder.user)
    browser.post(reverse("load_demo"))
    demo = Study.objects.get(is_demo=True)
    assert "Start recording" not in browser.get(url("record", demo)).text
    for fields in (TAKE, TAKE | {"rehearsal": 1}):
        assert browser.post(url("begin_take", demo), fields).json()["code"] == "demo"


def test_codes_are_suggested_as_text(study, cast):
    for code in ('A"><b>', "Ab", "B1"):
        enrol(study, code, "", None)
    browser, address = browser_of(cast.coordinator.user), url("take_codes", study)
    suggested = browser.get(address, {"code": "a"}).text
    assert suggested.count("<option") == 2
    assert "<b>" not in suggested
    assert "A new participant" in suggested
    assert "Already in the study" in browser.get(address, {"code": " aB"}).text
