import errno
import hashlib
import io
import os
from urllib.parse import urlencode

import pytest

from pipeline.errors import InputError
from pipeline.media.limits import MAX_BYTES
from reviewapp.analysis import files, ingest
from reviewapp.analysis.models import Recording
from reviewapp.studies.models import Study
from reviewapp.studies.setup import create_study
from tests.reviewapp.conftest import browser_of, url


@pytest.fixture
def send(study, cast):
    client = browser_of(cast.founder.user)

    def send(content=b"{}", to=study, length=None, **details):
        details = {"kind": "tapping", "file_name": "taps.json", "code": "007"} | details
        return client.put(
            url("receive_file", to),
            content,
            headers={"Recording-Details": urlencode(details)},
            CONTENT_LENGTH=str(length or len(content)),
        )

    return send


def stored(settings):
    found = [*settings.MEDIA_ROOT.rglob("*"), *settings.SCRATCH_ROOT.rglob("*")]
    return [path for path in found if path.is_file()]


def test_a_file_is_stored_whole_and_privately_under_a_meaningless_name(send, settings):
    content = b"{" + bytes(3 * ingest.CHUNK_BYTES)
    assert send(content, file_name="Müller, left hand.JSON").status_code == 201
    recording = Recording.objects.get()
    (path,) = stored(settings)
    assert path.read_bytes() == content
    assert (path.suffix, path.stat().st_mode & 0o777) == (".json", 0o600)
    assert "hand" not in path.name
    assert recording.sha256 == hashlib.sha256(content).hexdigest()
    assert (recording.file_name, recording.participant.code) == ("Müller, left hand.JSON", "007")


def test_a_file_is_known_by_its_content_within_a_study(send, cast, settings):
    first = send()
    again = send(file_name="renamed.json", code="008")
    assert (again.status_code, again.json()["url"]) == (409, first.json()["url"])
    assert "participant 007" in again.json()["message"]
    assert len(stored(settings)) == 1
    assert send(to=create_study(Study(name="Other"), cast.founder.user)).status_code == 201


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
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(details, cause, send, study, settings):
    response = send(**details)
    assert response.status_code == 400
    assert cause in response.json()["message"]
    assert not stored(settings)
    assert not study.participants.exists()


def test_a_broken_off_upload_is_refused(tmp_path):
    with pytest.raises(InputError, match="broke off"):
        ingest.receive(io.BytesIO(b"{ha").read, 6, "taps.json", tmp_path)


def test_a_full_disk_is_named(send, settings, monkeypatch):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert send().json()["message"] == "The server's disk is full."
    assert not stored(settings)


def test_a_code_finds_its_participant_and_never_overwrites_a_diagnosis(send, study):
    send(b"{1", code="ab-1")
    send(b"{2", code=" AB-1 ", reference="slow")
    send(b"{3", code="ab-1")
    assert "another reference" in send(b"{4", code="ab-1", reference="steady").json()["message"]
    participant = study.participants.get()
    assert (participant.reference, participant.recordings.count()) == ("slow", 3)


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
