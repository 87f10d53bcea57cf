"""The data folder, which holds all that an installation stores outside a database server."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_data_path


def prepare_home() -> Path:
    """Create the folder. From here on, this process writes files that only their owner can read."""
    os.umask(0o077)
    home = Path(os.environ.get("MOTORLENS_HOME") or user_data_path("motorlens"))
    home = home.expanduser().resolve()
    home.mkdir(parents=True, exist_ok=True)
    for name in ("broker", "files", "scratch"):
        (home / name).mkdir(exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    """The installation's secret, generated on first use."""
    path = home / "secret-key"
    if not path.exists():
        # A link appears whole and never overwrites, so processes that start together agree.
        with NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()
