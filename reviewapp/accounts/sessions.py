"""A session's life: its start, its idle time and its end."""

import time
from contextlib import suppress

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.contrib.auth import logout
from django.contrib.sessions.backends.base import UpdateError
from django.http import HttpRequest

from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.audit.actions import Action

STARTED_AT, ACTIVE_AT, WANTED_BEFORE_TOTP = "started_at", "active_at", "wanted_before_totp"
FRESH_S = 5 * 60  # So soon after signing in, nobody is asked for their password again.
NOTES_PER_TIMEOUT = 30  # Or every page would be a write. static/js/idle.js keeps the same pace.


def start(request: HttpRequest) -> None:
    request.session[STARTED_AT] = request.session[ACTIVE_AT] = time.time()


def is_fresh(request: HttpRequest) -> bool:
    started_at: float = request.session[STARTED_AT]
    return time.time() - started_at < FRESH_S


def seconds_left(request: HttpRequest) -> float:
    active_at: float = request.session.get(ACTIVE_AT, 0)
    return max(0, active_at + settings.IDLE_TIMEOUT_S - time.time())


def idle_timeout(request: HttpRequest) -> dict[str, float]:
    """The context processor that tells static/js/idle.js."""
    return {"idle_timeout_s": settings.IDLE_TIMEOUT_S}


def is_background(request: HttpRequest) -> bool:
    """Whether a page's script is only reading. Pages opened, media played and writes are work."""
    by_script = "HX-Request" in request.headers or request.headers.get("Sec-Fetch-Dest") == "empty"
    return by_script and request.method in ("GET", "HEAD")


def note_activity(request: HttpRequest) -> None:
    session = request.session
    if time.time() - session[ACTIVE_AT] > settings.IDLE_TIMEOUT_S / NOTES_PER_TIMEOUT:
        session[ACTIVE_AT] = time.time()
        # Now, because saving at the end of a long upload would undo what happened meanwhile.
        with suppress(UpdateError):  # Signed out in another tab.
            session.save()
        session.modified = False


def sign_out(request: HttpRequest, cause: str) -> None:
    user = request.user
    assert isinstance(user, User)
    with log.writing():
        logout(request)
        log.append(Action.SIGNED_OUT, user, user, None, cause=cause)


@log.writing()
def log_sign_in(request: HttpRequest, user: User, methods: list[str]) -> None:
    log.append(Action.SIGNED_IN, user, user, None, private=_client(request), methods=methods)


@log.writing()
def log_refusal(request: HttpRequest, user: User | None, cause: str) -> None:
    """Nothing that was typed is kept: people type passwords into the address box."""
    log.append(Action.SIGN_IN_FAILED, user, None, None, private=_client(request), cause=cause)


def _client(request: HttpRequest) -> dict[str, str]:
    return {"network_address": get_adapter().get_client_ip(request)}
