"""The entry point of `motorlens` and `manage.py`."""

import io
import os
import sys

# These work on files alone, each in the app named. Skipping Django's set-up makes them quick to
# start, and keeps them from creating a data folder.
STANDALONE_COMMANDS = {
    "analyze": "analysis",
    "compare": "analysis",
    "evaluate": "analysis",
    "fetch_networks": "analysis",
    "train": "analysis",
    "verify_export": "audit",
}
HELP = """\
usage: motorlens COMMAND [OPTIONS]

The application
  serve           start it and its workers
  demo            load the synthetic demo study
  import_cohort   import a folder of recordings and its sheet
  worker          run one more worker
  account         deactivate an account, or reset its password or two-step sign-in
  doctor          check the installation, and say how to mend it
  verify          check the log, the database and the stored files
  backup          copy everything, while the server runs
  restore         fill a new installation from a backup or a data folder

On files, with no database
  analyze         analyse recordings, or a camera
  compare         compare classifiers on a table
  evaluate        measure a starter model, or a table of predictions
  train           rebuild a starter model
  verify_export   check an exported log
  fetch_networks  install MediaPipe's networks

`motorlens COMMAND --help` gives a command's options."""


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name in ("--help", "-h") or sys.argv[1:] == ["help"]:
        print(HELP)
        return
    if name == "--version":
        from importlib.metadata import version

        print(version("motorlens"))
        return
    if isinstance(sys.stdout, io.TextIOWrapper):  # It may be unable to spell a label or a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    # The matrices here are tiny, and OpenBLAS's idle threads spin on the decoder's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from django.core.management import execute_from_command_line, load_command_class

    if app := STANDALONE_COMMANDS.get(name):
        os.environ.pop("DJANGO_SETTINGS_MODULE", None)
        load_command_class(f"reviewapp.{app}", name).run_from_argv(sys.argv)
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings")
        execute_from_command_line()
