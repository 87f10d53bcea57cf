"""The entry point of `motorlens` and `manage.py`."""

import os
import sys

from django.core.management import execute_from_command_line, load_command_class

# These work on files alone. Skipping Django's set-up makes them quick to start, and keeps them
# from creating a data folder.
STANDALONE_COMMANDS = {"analyze", "compare", "evaluate", "fetch_networks", "train"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings")
    # The matrices here are tiny, and OpenBLAS's idle threads spin on the decoder's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    name = sys.argv[1] if len(sys.argv) > 1 else None
    if name in STANDALONE_COMMANDS:
        load_command_class("reviewapp.analysis", name).run_from_argv(sys.argv)
    else:
        execute_from_command_line()
