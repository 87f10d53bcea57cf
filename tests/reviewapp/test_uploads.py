import errno
import hashlib
import os
import shutil
from base64 import b64encode
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError
from django.utils import timezone

from pipeline.media.limits import MAX_BYTES
from reviewapp.analysis import files, jobs
from reviewapp.analysis.digests import fingerprint_of
from reviewapp.analysis.models import Recording
from reviewapp.api.tus import BLOCK_BYTES, CHUNK_TYPE
from reviewapp.audit.models import Entry
from reviewapp.studies.models import Study
from reviewapp.studies.setup import create_study
from reviewapp.uploads import transfer
from reviewapp.uploads.models import Upload
from tests.reviewapp.conftest import browser_of, url


class Sender:
    def __init__(self, study, user):
        self.study, self.client = study, browser_of(user)

    def call(self, method, address, body=b"", **headers):
        headers = {"Tus-Resumable": "1.0.0"} | {
            k.replace("_", "-"): str(v) for k, v in headers.items()
        }
        kind = CHUNK_TYPE if body else "text/plain"
        return self.client.generic(method, address, body, kind, headers=headers)

    def begin(self, length, body=b"", **said):
        said = {"kind": "tapping", "filename": "taps.json", "code": "007"} | said
        metadata = ",".join(f"{k} {b64encode(v.encode()).decode()}" for k, v in said.items())
        size = {"Upload_Defer_Length": 1} if length is None else {"Upload_Length": length}
        return self.call(
            "POST", url("api:uploads", self.study), body, Upload_Metadata=metadata, **size
        )

    def send(self, content=b"{}", length=None, **said):
        return self.begin(len(content) if length is None else length, content, **said)

    def patch(self, address, offset, body, **headers):
        return self.call("PATCH", address, body, Upload_Offset=offset, **headers)

    def offset(self, address):
        return int(self.call("HEAD", address)["Upload-Offset"])


@pytest.fixture
def sender(study, cast, settings, tmp_path):
    settings.HOME = tmp_path
    return Sender(study, cast.founder.user)


def stored(settings):
    found = [*settings.HOME.rglob("*"), *settings.SCRATCH_ROOT.rglob("*")]
    return [path for path in found if path.is_file()]


def test_a_file_is_stored_whole_and_privately_under_a_meaningless_name(sender, settings):
    content = b"{" + bytes(3 * BLOCK_BYTES)
    answer = sender.send(content, filename="Müller, left hand.JSON", recorded_on="2026-03-04")
    assert answer.status_code == 201, answer.text
    recording = Recording.objects.get(recorded_on="2026-03-04")
    (path,) = stored(settings)
    assert path.read_bytes() == content
    assert (path.suffix, path.stat().st_mode & 0o777) == (".json", 0o600)
    assert "hand" not in str(path)
    assert recording.sha256 == answer["Recording-SHA256"] == hashlib.sha256(content).hexdigest()
    assert (recording.file_name, recording.participant.code) == ("Müller, left hand.JSON", "007")
    assert Upload.objects.get().metadata == {}


def test_an_upload_resumes_and_takes_no_chunk_that_is_damaged_or_out_of_place(
    sender, tmp_path_factory
):
    original = tmp_path_factory.mktemp("disk") / "taps"
    original.write_bytes(b"{abcdefgh")
    address = sender.begin(9, fingerprint=fingerprint_of(original))["Location"]
    sender.patch(address, 0, b"{ab")
    again = sender.begin(9, fingerprint=fingerprint_of(original))
    assert (again["Location"], again["Upload-Offset"]) == (address, "3")

    checksum = "sha1 " + b64encode(hashlib.sha1(b"cde").digest()).decode()
    assert sender.patch(address, 3, b"cdX", Upload_Checksum=checksum).status_code == 460
    assert sender.patch(address, 0, b"{ab").status_code == 409
    assert sender.patch(address, 3, b"cdefghTOO MUCH").status_code == 422
    assert sender.offset(address) == 3
    sender.patch(address, 3, b"cde", Upload_Checksum=checksum)
    sender.patch(address, 6, b"fgh")
    assert Recording.objects.get().file.read() == original.read_bytes()
    assert sender.offset(address) == 9
    assert sender.begin(9, fingerprint=fingerprint_of(original)).json()["code"] == "duplicate"


def test_the_length_can_come_last(sender):
    address = sender.begin(None, b"{a")["Location"]
    assert sender.patch(address, 2, b"b", Upload_Length=1).status_code == 422
    assert "Recording-Id" in sender.patch(address, 2, b"b", Upload_Length=3)


def test_an_upload_that_was_cut_short_while_being_stored_is_stored_when_asked_after(
    sender, monkeypatch
):
    def lose_the_database(job):
        raise OperationalError

    address = sender.begin(2)["Location"]
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "enqueue", lose_the_database)
        with pytest.raises(OperationalError):
            sender.patch(address, 0, b"{}")
    assert not Recording.objects.exists()
    assert sender.offset(address) == 2
    assert Recording.objects.get().file.read() == b"{}"


def test_a_file_is_known_by_its_content_within_a_study(sender, cast, settings):
    first = sender.send()
    again = sender.send(filename="renamed.json", code="008").json()
    assert (again["code"], again["url"]) == ("duplicate", first["Recording-Page"])
    assert "participant 007" in again["message"]
    assert len(stored(settings)) == 1
    sender.study = create_study(Study(name="Other"), cast.founder.user)
    assert sender.send().status_code == 201


@pytest.mark.parametrize(
    ("details", "cause"),
    [
        ({"content": b""}, "empty"),
        ({"content": b"a letter"}, "no taps"),
        ({"content": b"a letter", "kind": "tics"}, "not a video"),
        ({"length": MAX_BYTES + 1}, "limit of 20 GB"),
        ({"code": " "}, "Participant"),
        ({"code": "a\0"}, "Null characters"),
        ({"kind": "juggling"}, "Assessment"),
        ({"sha256": "0" * 64}, "did not arrive as it was sent"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(details, cause, sender, study, settings):
    assert cause in sender.send(**details).json()["message"]
    assert [*stored(settings), *study.participants.all(), *study.uploads.all()] == []


@pytest.mark.parametrize("when", ["before", "midway", "at the end"])
def test_a_full_disk_is_named_and_leaves_nothing(when, sender, settings, monkeypatch):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    address = None if when == "before" else sender.begin(2, b"{")["Location"]
    if when == "at the end":
        monkeypatch.setattr(files.os, "fsync", fsync)
    else:
        monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    answer = sender.patch(address, 1, b"}") if address else sender.send()
    assert (answer.status_code, answer.json()["code"]) == (507, "disk_full")
    assert not stored(settings)


def test_a_code_finds_its_participant_and_never_overwrites_a_diagnosis(sender, study):
    sender.send(b"{1", code="äb-1")
    sender.send(b"{2", code=" ÄB-1 ", reference="slow")
    sender.send(b"{3", code="äb-1")
    assert "another reference" in sender.begin(2, code="äb-1", reference="steady").json()["message"]
    participant = study.participants.get()
    assert (participant.reference, participant.recordings.count()) == ("slow", 3)


def test_an_upload_that_nobody_comes_back_to_is_forgotten(sender, settings):
    for code in "AB":
        sender.begin(5, b"{", code=code)
    Upload.objects.filter(metadata__code="A").update(created_at=timezone.now() - timedelta(days=8))
    transfer.expire()
    assert stored(settings) == [Upload.objects.get(metadata__code="B").path]


def test_a_chunk_that_was_in_flight_as_its_upload_was_discarded_is_swept_away(sender, settings):
    sender.begin(5)
    upload = Upload.objects.get()
    transfer.discard(upload)
    transfer.append(upload, 0, [b"{"])
    transfer.expire()
    assert stored(settings) == []


def test_only_abandoned_scratch_is_cleared():
    with files.scratch_folder() as old, files.scratch_folder() as busy:
        (busy / "growing").touch()
        for folder in (old, busy):
            os.utime(folder, (0, 0))
        files.clear_abandoned_scratch()
        assert (old.exists(), busy.exists()) == (False, True)


@pytest.mark.parametrize(
    ("asked", "status", "body", "content_range"),
    [
        ("", 200, b"0123456789", None),
        ("bytes=2-4", 206, b"234", "bytes 2-4/10"),
        ("bytes=0-0", 206, b"0", "bytes 0-0/10"),
        ("bytes=9-", 206, b"9", "bytes 9-9/10"),
        ("bytes=-3", 206, b"789", "bytes 7-9/10"),
        ("bytes=10-", 416, b"", "bytes */10"),
        ("bytes=x", 200, b"0123456789", None),
    ],
)
def test_playback_honours_ranges(asked, status, body, content_range, study, cast, make_case):
    path = url("playback", study, make_case().recording)
    response = browser_of(cast.expert.user).get(path, headers={"Range": asked})
    assert (response.status_code, response.getvalue()) == (status, body)
    assert response.get("Content-Range") == content_range


def test_a_viewing_is_logged_once_however_many_ranges_it_takes(study, cast, make_case):
    path, expert = url("playback", study, make_case().recording), browser_of(cast.expert.user)
    for asked in ("bytes=0-", "bytes=5-"):
        expert.get(path, headers={"Range": asked})
    assert Entry.objects.get(action="recording.viewed").actor == cast.expert.user
