"""Real servers for the tests, each on this machine and in a folder of its own."""

import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from tests.needs import ROOT, need


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def redis_url(tmp_path):
    need(shutil.which("redis-server"), "redis-server")
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        assert any("Ready to accept" in line for line in server.stdout)
        yield f"redis://127.0.0.1:{port}/0"
        server.terminate()


@pytest.fixture
def postgres_url():
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = shutil.which("initdb") or max(debian, default=None)
    need(initdb, "PostgreSQL")
    owner = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root.
    port = free_port()
    with TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=owner, check=True, stdout=subprocess.DEVNULL)

        if owner:
            shutil.chown(folder, owner)
        run("initdb", "--username=motorlens", "--auth=trust", "--no-sync", "--encoding=UTF8")
        run("pg_ctl", "start", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgres://motorlens@127.0.0.1:{port}/postgres"
        run("pg_ctl", "stop", "--mode=immediate")


class Site:
    """An installation with the real settings, driven from outside as its owner would."""

    def __init__(self, folder):
        self.home = folder / "home"
        self.output = folder / "serve.txt"
        self.server = None
        self.program = [sys.executable, ROOT / "manage.py"]
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "reviewapp.settings",
            "MOTORLENS_HOME": "home",
            "DATABASE_URL": "",
        }

    def manage(self, *arguments):
        command = [*self.program, *arguments]
        done = subprocess.run(
            command, cwd=self.home.parent, env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def call(self, function, *arguments):
        """Run a function of a test module inside the installation."""
        name = function.__name__
        code = f"from {function.__module__} import {name}; {name}(*{arguments!r})"
        return self.manage("shell", "--no-imports", "--command", code)

    def serve(self, *arguments):
        with self.output.open("w") as output:
            self.server = psutil.Popen(
                [*self.program, "serve", "--port", "0", *arguments],
                cwd=self.home.parent,
                env=self.environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        wait_for(lambda: "Ctrl-C" in self.output.read_text() or self.server.poll() is not None)
        assert self.server.poll() is None, self.output.read_text()
        self.links = re.findall(r"https?://\S+", self.output.read_text())

    def press_ctrl_c(self):
        """Stop the server, and return those of its processes that outlived it."""
        processes = self.server.children(recursive=True)
        os.killpg(self.server.pid, signal.SIGINT)
        assert self.server.wait(20) == 0
        self.server = None
        return psutil.wait_procs(processes, timeout=3)[1]

    def worker(self, lane):
        return next(p for p in self.server.children() if p.cmdline()[-2:] == ["worker", lane])

    def sql(self, query):
        with closing(sqlite3.connect(self.home / "motorlens.sqlite3")) as database:
            return database.execute(query).fetchall()


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    yield site
    if site.server and site.server.poll() is None:
        site.press_ctrl_c()
