"""Fixtures for real servers."""

import os
import shutil
import subprocess
from contextlib import suppress
from itertools import count
from tempfile import TemporaryDirectory

import pytest

from benchmarks import servers
from benchmarks.servers import Postgres, Redis, free_port, wait_for
from tests.needs import ROOT, need

serial = count()


class Site(servers.Site):
    """On SQLite and a folder, unless `make test-site` has started servers for every test."""

    def __init__(self, folder):
        super().__init__(folder)
        if server := os.environ.get("TEST_DATABASE_URL"):
            self.environment["DATABASE_URL"] = servers.new_database(server)
            own = 8 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) + next(serial) % 8
            self.environment["REDIS_URL"] = f"{os.environ['TEST_REDIS_URL'][:-1]}{own % 16}"


def decoders_of(worker):
    """By their command line: freezing a child that has not yet run its own freezes the worker."""
    return [child for child in worker.children() if "reviewapp.analysis.child" in child.cmdline()]


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


@pytest.fixture
def broker():
    need(Redis.program, "redis-server")
    with Redis() as server:
        yield server


@pytest.fixture
def postgres():
    need(Postgres.program, "PostgreSQL")
    with Postgres() as server:
        yield server


@pytest.fixture
def bucket():
    """The variables that put an installation's files on a real S3 server."""
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    weed = shutil.which("weed", path=f"{ROOT}/.venv-servers/bin:{os.environ['PATH']}")
    need(weed, "SeaweedFS")
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    keys = {"AWS_ACCESS_KEY_ID": "motorlens", "AWS_SECRET_ACCESS_KEY": "a secret for tests"}
    address = f"http://127.0.0.1:{ports['s3.port']}"
    options = ["-ip=127.0.0.1", "-s3", "-master.telemetry=false", "-s3.port.iceberg=0"]
    options += ["-master.volumeSizeLimitMB=64", "-master.raftHashicorp", "-volume.preStopSeconds=0"]
    client = boto3.client(
        "s3",
        "us-east-1",
        endpoint_url=address,
        config=Config(retries={"max_attempts": 0}),
        **{k.lower(): v for k, v in keys.items()},
    )

    def takes_files():
        with suppress(BotoCoreError, ClientError):
            client.create_bucket(Bucket="clinic")
        with suppress(BotoCoreError, ClientError):
            return client.put_object(Bucket="clinic", Key="probe", Body=b"there")

    with TemporaryDirectory() as folder:
        command = [
            weed,
            "server",
            f"-dir={folder}",
            *options,
            *(f"-{k}={v}" for k, v in ports.items()),
        ]
        with subprocess.Popen(
            command, cwd=folder, env=os.environ | keys, stderr=subprocess.DEVNULL
        ) as server:
            try:
                wait_for(takes_files)
                client.variables = keys | {
                    "AWS_ENDPOINT_URL": address,
                    "FILES_URL": "s3://clinic/files",
                }
                yield client
            finally:
                server.kill()
