"""gunicorn's configuration."""

import os
import signal

# Ctrl-C while the application is still loading needs no traceback.
signal.signal(signal.SIGINT, signal.SIG_DFL)

wsgi_app = "reviewapp.wsgi"
preload_app = True
workers = 2
threads = 16  # An upload or a playing video holds one for as long as it lasts.
graceful_timeout = 3
loglevel = "warning"
control_socket_disable = True


def post_worker_init(worker: object) -> None:
    """Look after the live recordings, and stop at once on Ctrl-C.

    That brings a worker two signals, the terminal's and the master's, and gunicorn's own handler
    deadlocks when the second interrupts the first.
    """
    from reviewapp.live.takes import keep_sweeping

    keep_sweeping()
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, lambda *_: os._exit(0))
