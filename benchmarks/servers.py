"""Real servers for the tests and the benchmarks, each on loopback and in a folder of its own."""

import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from uuid import UUID, uuid4

import psutil
import psycopg
import redis

from benchmarks.processes import ROOT


def wait_for[Value](condition: Callable[[], Value], seconds: float = 60) -> Value:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Redis:
    program = shutil.which("redis-server")

    def __enter__(self) -> Self:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> None:
        command = [str(self.program), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._answers)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _answers(self) -> bool:
        with suppress(redis.ConnectionError):
            return bool(redis.Redis.from_url(self.url).ping())
        return False


class Postgres:
    program = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )

    def __init__(self, *, durable: bool = False) -> None:
        self._options = "" if durable else "-F"
        self._owner = "nobody" if os.geteuid() == 0 else None  # It will not run as root.

    def __enter__(self) -> Self:
        self._folder, self.port = TemporaryDirectory(), free_port()
        self.data = Path(self._folder.name, "data")
        self.url = f"postgres://motorlens@127.0.0.1:{self.port}/postgres"
        if self._owner:
            shutil.chown(self._folder.name, self._owner)
        self._run("initdb", "--username=motorlens", "--auth=trust", "--no-sync", "--encoding=UTF8")
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if (self.data / "postmaster.pid").exists():
            self.stop()
        self._folder.cleanup()

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k {self._folder.name} {self._options}"
        self._run("pg_ctl", "start", "-l", "log", "-o", options)

    def stop(self, mode: str = "immediate") -> None:
        self._run("pg_ctl", "stop", f"--mode={mode}")

    def _run(self, name: str, *arguments: str) -> None:
        command = [str(Path(str(self.program)).resolve().with_name(name)), "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._folder.name, user=self._owner, check=True, stdout=subprocess.DEVNULL
        )


def new_database(server_url: str) -> str:
    name = f"site_{uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


class Site:
    """An installation with the real settings, driven from outside as its owner would."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.home = folder / "home"
        self.output = folder / "serve.txt"
        self.server: psutil.Popen | None = None
        self.program: list[str | Path] = [sys.executable, ROOT / "manage.py"]
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "reviewapp.settings",
            "MOTORLENS_HOME": "home",
            "DATABASE_URL": "",
            "REDIS_URL": "",
        }
        self._started: list[psutil.Popen] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGINT)
        psutil.wait_procs(self._started, timeout=20)

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [*self.program, *arguments]
        return subprocess.run(
            command, cwd=self.home.parent, env=self.environment, capture_output=True, text=True
        )

    def manage(self, *arguments: str | Path) -> str:
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def call(self, function: Callable[..., object], *arguments: object) -> str:
        """Run a module's function inside the installation."""
        name = function.__name__
        code = f"from {function.__module__} import {name}; {name}(*{arguments!r})"
        return self.manage("shell", "--no-imports", "--command", code)

    def start(self, *arguments: str) -> psutil.Popen:
        """Run a command in the background, until the `with` block ends."""
        with self.output.open("a") as output:
            process = psutil.Popen(
                [*self.program, *arguments],
                cwd=self.home.parent,
                env=self.environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._started.append(process)
        return process

    def serve(self, *arguments: str) -> None:
        self.output.write_text("")
        self.server = server = self.start("serve", "--port", "0", *arguments)
        wait_for(lambda: "Ctrl-C" in self.output.read_text() or server.poll() is not None)
        assert server.poll() is None, self.output.read_text()
        self.links = re.findall(r"https?://\S+", self.output.read_text())

    def press_ctrl_c(self) -> list[psutil.Process]:
        """Stop the server, and return those of its processes that outlived it."""
        assert self.server
        processes = self.server.children(recursive=True)
        os.killpg(self.server.pid, signal.SIGINT)
        assert self.server.wait(20) == 0
        self.server = None
        return psutil.wait_procs(processes, timeout=3)[1]

    def worker(self, lane: str) -> psutil.Process:
        assert self.server
        return next(p for p in self.server.children() if p.cmdline()[-2:] == ["worker", lane])

    def sql(self, query: Any) -> list[tuple[Any, ...]]:
        """Ids come as SQLite has them, from either database."""
        if url := self.environment["DATABASE_URL"]:
            with psycopg.connect(url) as server:
                rows = server.execute(query).fetchall()
            return [tuple(v.hex if isinstance(v, UUID) else v for v in row) for row in rows]
        with closing(sqlite3.connect(self.home / "motorlens.sqlite3")) as database:
            return database.execute(query).fetchall()


def in_new_site(module: str, function: str, *arguments: int) -> Any:
    """Call a function inside an empty installation, and return the JSON that it prints."""
    code = f"from {module} import {function}; {function}(*{arguments})"
    with TemporaryDirectory() as folder:
        return json.loads(Site(Path(folder)).manage("shell", "--no-imports", "--command", code))
