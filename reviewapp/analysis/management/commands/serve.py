import os
import signal
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection
from django.urls import reverse

from reviewapp.accounts.credentials import first_account_token
from reviewapp.analysis.supervisor import WORKERS, Service, Supervisor, prepare
from reviewapp.environment import LOOPBACK
from reviewapp.home import DEFAULT_PORT, note_port
from reviewapp.links import absolute

GUNICORN = ["gunicorn", "--config=python:reviewapp.webserver"]


class Command(BaseCommand):
    help = "Start the application and its workers on this machine, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host",
            default=LOOPBACK[0],
            help="the address to listen on; any but loopback needs MOTORLENS_URL and a proxy",
        )
        parser.add_argument(
            "--port",
            type=int,
            default=os.environ.get("MOTORLENS_PORT", DEFAULT_PORT),
            help="default: MOTORLENS_PORT or 8000; 0 takes any free port",
        )
        parser.add_argument(
            "--no-workers", action="store_true", help="leave the jobs to workers on other hosts"
        )

    def handle(self, *args: Any, host: str, port: int, no_workers: bool, **options: Any) -> None:
        listener = _listen(host, port)
        prepare()
        note_port(settings.HOME, listener.getsockname()[1])
        token = first_account_token()
        connection.close()

        descriptor = listener.fileno()
        arguments = [*GUNICORN, f"--bind=fd://{descriptor}"]
        web = Service("web server", arguments, [descriptor], stop_signal=signal.SIGINT)
        with listener, Supervisor([web] if no_workers else [web, *WORKERS]) as supervisor:
            self.stdout.write(f"MotorLens is running at {absolute('/')}")
            if settings.SITE_URL:
                self.stdout.write(f"Point the proxy at {host}, port {listener.getsockname()[1]}.")
            if token:
                link = absolute(reverse("first_account", args=[token]))
                self.stdout.write(f"Create the first account with this one-time link:\n  {link}")
            self.stdout.write(f"Its data folder is {settings.HOME}. Ctrl-C stops it.")
            self.stdout.flush()
            while supervisor.tend():
                pass


def _listen(host: str, port: int) -> socket.socket:
    if host not in LOOPBACK and not settings.SITE_URL:
        raise CommandError(
            f"To listen on {host}, set MOTORLENS_URL to the site's https address, "
            "and put a proxy in front."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        message = f"Cannot listen on port {port} of {host}: {error}. Check --host and --port."
        raise CommandError(message) from error
