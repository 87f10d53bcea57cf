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

HOST = "127.0.0.1"
GUNICORN = ["gunicorn", "--config=python:reviewapp.webserver"]


class Command(BaseCommand):
    help = "Start the application and its workers on this machine, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port",
            type=int,
            default=os.environ.get("MOTORLENS_PORT", "8000"),
            help="default: MOTORLENS_PORT or 8000; 0 takes any free port",
        )

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        try:
            listener = socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            message = f"Cannot listen on port {port}: {error}. Choose another with --port."
            raise CommandError(message) from error
        prepare()
        token = first_account_token()
        connection.close()

        descriptor = listener.fileno()
        arguments = [*GUNICORN, f"--bind=fd://{descriptor}"]
        web = Service("web server", arguments, [descriptor], stop_signal=signal.SIGINT)
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        with listener, Supervisor([web, *WORKERS]) as supervisor:
            self.stdout.write(f"MotorLens is running at {address}/")
            if token:
                link = address + reverse("first_account", args=[token])
                self.stdout.write(f"Create the first account with this one-time link:\n  {link}")
            self.stdout.write(f"Its data folder is {settings.HOME}. Ctrl-C stops it.")
            self.stdout.flush()
            while supervisor.tend():
                pass
