"""gunicorn's configuration."""

import gc
import os
import signal
from threading import Thread

# Ctrl-C while the application is still loading needs no traceback.
signal.signal(signal.SIGINT, signal.SIG_DFL)

wsgi_app = "reviewapp.wsgi"
preload_app = True
workers = 2
threads = 16  # An upload or a playing video holds one for as long as it lasts.
graceful_timeout = 3
loglevel = "warning"
control_socket_disable = True


def when_ready(server: object) -> None:
    """Import every view before forking, and spare the collector from walking all that code."""
    from django.urls import reverse

    reverse("health")
    gc.freeze()


def post_worker_init(worker: object) -> None:
    """Look after this host's files, and stop at once on Ctrl-C.

    That brings a worker two signals, the terminal's and the master's, and gunicorn's own handler
    deadlocks when the second interrupts the first.
    """
    from reviewapp.operations.chores import sweep_a_web_host

    Thread(target=sweep_a_web_host, daemon=True).start()
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, lambda *_: os._exit(0))
