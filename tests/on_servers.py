"""Run pytest with PostgreSQL as every test's database, and Redis as its broker."""

import os
import subprocess
import sys

from benchmarks.servers import Postgres, Redis

with Postgres() as database, Redis() as broker:
    servers = {"TEST_DATABASE_URL": database.url, "TEST_REDIS_URL": broker.url}
    command = [sys.executable, "-m", "pytest", *sys.argv[1:]]
    sys.exit(subprocess.run(command, env=os.environ | servers).returncode)
