"""The real settings, on a data folder that is thrown away, and never on a developer's servers."""

import os
from tempfile import TemporaryDirectory

_home = TemporaryDirectory(prefix="motorlens-tests-")
os.environ["MOTORLENS_HOME"] = _home.name
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REDIS_URL", None)

from reviewapp.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or every test client would index the static files anew.
