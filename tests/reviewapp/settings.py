"""The real settings, on a data folder that is thrown away, on SQLite or TEST_DATABASE_URL."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

_home = TemporaryDirectory(prefix="motorlens-tests-")
os.environ["MOTORLENS_HOME"] = _home.name
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = os.environ.get("TEST_REDIS_URL", "")
os.environ.pop("FILES_URL", None)

from reviewapp.settings import *  # noqa: E402, F403

TEMPLATES[0]["DIRS"].append(Path(__file__).parent / "templates")  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or every test client would index the static files anew.
MAILERS = {"default": {"BACKEND": "django.core.mail.backends.locmem.EmailBackend"}}
