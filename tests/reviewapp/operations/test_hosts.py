"""A study's way from one machine to a site, and what its owner runs on either."""

import io
import json
import re
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from django.urls import reverse

from benchmarks.callers import Caller
from benchmarks.servers import Site, free_port, wait_for
from pipeline.synthetic.recordings import render_tics
from tests.needs import ROOT
from tests.pipeline.gait.tables import stride_rows, write_table
from tests.reviewapp.conftest import upload

RELEASES = sorted((ROOT / "tests" / "releases").glob("*.tar.xz"))


def add_walk(caller, number):
    content = write_table(io.BytesIO(), stride_rows(seed=number)).getvalue()
    caller.upload(content, filename="walk.ts", kind="gait", code=f"P{number}").raise_for_status()


def doctor(site):
    checks = json.loads(site.run("doctor", "--json").stdout)["checks"]
    return {check["name"]: check["remedy"] for check in checks if not check["ok"]}


def erase(code):
    from reviewapp.studies.models import Member, Participant
    from reviewapp.withdrawals.withdrawing import withdraw

    withdraw(Participant.objects.get(code=code), Member.objects.get().user, erase=True)


def test_a_study_moves_from_a_laptop_to_separate_hosts_and_back(tmp_path, postgres, broker, bucket):
    with Site(tmp_path / "laptop") as laptop, ThreadPoolExecutor(1) as pool:
        caller = Caller(laptop)
        laptop.serve()
        add_walk(caller, 0)
        (case,) = wait_for(lambda: caller.get("queue"))
        caller.call(
            "POST", f"cases/{case['id']}/verdicts", json={"label": "als"}
        ).raise_for_status()
        backing_up = pool.submit(laptop.manage, "backup", tmp_path / "monday")
        for number in range(1, 6):
            add_walk(caller, number)
        backing_up.result()
    assert "not empty" in laptop.run("backup", tmp_path / "monday").stderr
    assert "holds data" in laptop.run("restore", tmp_path / "monday").stderr

    with Site(tmp_path / "web") as web, Site(tmp_path / "workers") as workers:
        shared = bucket.variables | {"DATABASE_URL": postgres.url, "REDIS_URL": broker.url}
        shared["MOTORLENS_SECRET_KEY"] = (tmp_path / "monday" / "secret-key").read_text()
        web.environment |= shared
        workers.environment |= shared
        assert "Restored and verified" in web.manage("restore", tmp_path / "monday")
        shutil.rmtree(laptop.home)
        caller.site = web
        web.serve("--no-workers")
        for lane in ("analysis", "media", "study"):
            workers.start("worker", lane)

        render_tics(tmp_path / "face.mp4", "control", seed=1, duration_s=2)
        video = (tmp_path / "face.mp4").read_bytes()
        sent = caller.upload(video, filename="face.mp4", kind="tics", code="Face")
        path = f"recordings/{sent.headers['Recording-Id']}"
        assert wait_for(lambda: caller.get(path)["result"])["evidence"]["tracked_s"] == 2
        whole = wait_for(lambda: caller.call("GET", f"{path}/playback")).content
        part = caller.call("GET", f"{path}/playback", headers={"Range": "bytes=1000-1999"})
        assert (part.status_code, part.content) == (206, whole[1000:2000])
        assert doctor(web) == {}
        assert requests.get(f"{web.links[0]}health/").json() == {"database": True, "workers": True}

        def objects():
            keys = [each["Key"] for each in bucket.list_objects_v2(Bucket="clinic")["Contents"]]
            return [key for key in keys if sent.headers["Recording-Id"].replace("-", "") in key]

        assert len(objects()) == 3
        web.call(erase, "Face")
        wait_for(lambda: not objects())
        web.manage("backup", tmp_path / "tuesday")
    for host in (web, workers):
        assert not list((host.home / "files").iterdir())

    home = Site(tmp_path / "home again")
    assert "Restored and verified" in home.manage("restore", tmp_path / "tuesday")
    assert home.sql("SELECT label FROM review_verdict") == [("als",)]


def test_the_doctor_says_how_to_mend_each_thing(tmp_path):
    site = Site(tmp_path)
    (tmp_path / "a file").touch()
    site.environment |= {
        "REDIS_URL": f"redis://127.0.0.1:{free_port()}/0",
        "DATABASE_URL": f"postgres://nobody@127.0.0.1:{free_port()}/none",
        "FILES_URL": str(tmp_path / "a file"),
        "MOTORLENS_NETWORKS": "nowhere",
    }
    ailing = doctor(site)
    assert set(ailing) == {"database", "broker", "storage", "workers", "networks"}
    assert "REDIS_URL" in ailing["broker"]


def test_a_backup_that_lacks_a_part_is_refused_before_anything_is_written(tmp_path, site):
    site.environment["DATABASE_URL"] = ""
    Caller(site)
    (tmp_path / "disk").mkdir()
    (backup := tmp_path / "link").symlink_to(tmp_path / "disk")
    site.manage("backup", backup)
    new = Site(tmp_path / "new")
    for name, spoil in (
        ("secret-key", Path.unlink),
        ("checkpoint.json", lambda p: p.write_text("")),
    ):
        kept = (backup / name).read_text()
        spoil(backup / name)
        assert name in new.run("restore", backup).stderr
        (backup / name).write_text(kept)
    assert "Restored and verified" in new.manage("restore", backup)

    new.environment["MOTORLENS_HOME"] = str(backup / "secret-key")
    assert re.fullmatch("MOTORLENS_HOME must be a folder .*\n", new.run("doctor").stderr)


def test_metrics_need_their_token(study, client, settings):
    upload(study)
    assert client.get(reverse("metrics"), headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "right"
    assert client.get(reverse("metrics"), headers={"Authorization": "Bearer x"}).status_code == 404
    text = client.get(reverse("metrics"), headers={"Authorization": "Bearer right"}).text
    assert 'motorlens_jobs{state="queued",task="analysis"} 1.0' in text


def open_everything():
    """Run inside the site. Counts the pages that open, and the predictions that come out alike."""
    from django.test import Client

    from reviewapp.analysis.models import Prediction
    from reviewapp.studies.models import Member
    from reviewapp.training.versions import file_with_hash
    from tests.reviewapp.routes import addresses

    member = next(each for each in Member.objects.all() if len(each.roles) == 3)
    client, study, opened = Client(SERVER_NAME="localhost"), member.study, 0
    client.force_login(member.user)
    for case in study.cases.all():
        known = {"case_id": case.id, "recording_id": case.recording_id, "study_id": study.id}
        for _, address in addresses(**known, participant_id=case.participant_id, name="all.xlsx"):
            if str(study.id) in address:
                response = client.get(address)
                response.getvalue()
                opened += response.status_code == 200
    alike = 0
    for stored in Prediction.objects.exclude(measurement__file=""):
        recording = stored.measurement.recording
        model = file_with_hash(study, recording.kind, stored.model_sha256, None)
        again = recording.assessment.predict(Path(stored.measurement.file.path), model).prediction
        assert (again.probabilities if again else {}) == pytest.approx(stored.probabilities)
        alike += 1
    print(opened, alike)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_data_folder_of_every_release_opens_and_verifies(release, tmp_path):
    site = Site(tmp_path)
    with tarfile.open(release) as archive:
        archive.extractall(site.home, filter="data")
    site.manage("migrate")
    assert "Everything matches" in site.manage("verify")
    opened, alike = map(int, site.call(open_everything).split())
    assert opened > 100
    assert alike >= 3
