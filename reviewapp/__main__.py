"""How the supervisor starts a worker."""

import signal

# Until Celery handles Ctrl-C there is nothing to save, and no need for a traceback.
signal.signal(signal.SIGINT, signal.SIG_DFL)

from reviewapp.cli import main  # noqa: E402

main()
