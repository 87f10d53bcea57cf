"""What processes write to standard error."""

import logging
import subprocess
import sys

import pytest
from django.contrib.auth.decorators import login_not_required
from django.test import Client
from django.urls import path

from reviewapp import urls
from reviewapp.logs import PrivateFormatter
from tests.needs import ROOT

CODE = "P-0417"  # In each test's source this stands only as a name, since tracebacks show code.

MISHAPS = """
import logging, sys, threading, warnings
import {entry}
code = sys.argv[1]
{start}
warnings.warn(code)
logging.getLogger("celery.app.trace").error("Task %(name)s raised", {{"name": code}})
logging.getLogger("gunicorn.error").error("Error handling request %s", code)
logging.getLogger("gunicorn.error").warning(f"Invalid request {{code}}")
logging.getLogger("reviewapp.own").warning("Attempt %d failed: %s", 2, KeyError(code))
thread = threading.Thread(target=open, args=(code,))
thread.start()
thread.join()
try:
    int(code)
except ValueError as error:
    raise LookupError(code) from error
"""


def errors_of(script, site):
    command = [sys.executable, "-c", script, CODE]
    site.environment["MOTORLENS_HOME"] = str(site.home)
    return subprocess.run(
        command, cwd=ROOT, env=site.environment, capture_output=True, text=True
    ).stderr


def test_the_web_process_says_where_and_what_but_not_with_which_data(site):
    written = errors_of(MISHAPS.format(entry="reviewapp.wsgi", start=""), site)
    assert CODE not in written
    for kept in (
        "UserWarning",
        "Task … raised",
        "Error handling request …",
        "Attempt 2 failed: KeyError",
        "FileNotFoundError (No such file or directory)",
        "ValueError\nwhich led to:",
        "LookupError",
    ):
        assert kept in written


def test_a_developer_can_ask_for_full_logs(site):
    site.environment["MOTORLENS_FULL_LOGS"] = "1"
    script = MISHAPS.format(entry="reviewapp.logs", start="reviewapp.logs.keep_private()")
    assert f"LookupError: {CODE}" in errors_of(script, site)


def test_a_child_that_crashes_on_a_request_does_not_quote_it():
    command = [sys.executable, "-m", "reviewapp.analysis.child"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as child:
        print(f'{{"task": "{CODE}", "assessment": "{CODE}"}}', file=child.stdin, flush=True)
        written = child.stderr.read()
    assert "child.py" in written
    assert CODE not in written


@login_not_required
def broken(request, code):
    raise ValueError(code)


urlpatterns = [path("broken/<str:code>/", broken), *urls.urlpatterns]


@pytest.mark.urls(__name__)
def test_a_failed_request_is_named_by_its_route(app, caplog):
    caplog.handler.setFormatter(PrivateFormatter())
    caplog.handler.setLevel(logging.ERROR)
    Client(raise_request_exception=False).get(f"/broken/{CODE}/?search={CODE}")
    assert "A request for /broken/<str:code>/ failed" in caplog.text
    assert "raise ValueError(code)" in caplog.text
    assert CODE not in caplog.text
