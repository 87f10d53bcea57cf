"""The data folder, which holds all that an installation stores outside a database server."""

import fcntl
import os
import secrets
from pathlib import Path

from platformdirs import user_data_path

from reviewapp.environment import refuse

DEFAULT_PORT = 8000


def prepare_home() -> Path:
    """Create the folder. From here on, this process writes files that only their owner can read."""
    os.umask(0o077)
    for name in ("MOTORLENS_HOME", "MOTORLENS_NETWORKS"):
        if folder := os.environ.get(name):  # Child processes start in another directory.
            os.environ[name] = str(Path(folder).expanduser().resolve())
    home = Path(os.environ.get("MOTORLENS_HOME") or user_data_path("motorlens"))
    try:
        home.mkdir(parents=True, exist_ok=True)
        for name in ("broker", "files", "scratch"):
            (home / name).mkdir(exist_ok=True)
    except OSError as error:
        refuse("MOTORLENS_HOME", f"a folder that can be written to ({home}: {error.strerror})")
    return home


def secret_key(home: Path) -> str:
    """The installation's secret, generated on first use."""
    with (home / "secret-key").open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # So that processes which start together agree.
        if file.seek(0, os.SEEK_END) == 0:
            file.write(secrets.token_urlsafe(50))
        file.seek(0)
        return file.read()


def note_port(home: Path, port: int) -> None:
    """So that workers and commands can write links to the running server."""
    (home / "port").write_text(str(port))


def last_port(home: Path) -> int:
    path = home / "port"
    return int(path.read_text()) if path.exists() else DEFAULT_PORT
