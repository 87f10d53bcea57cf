"""allauth signs people in, and its signals bring that into the log."""

from typing import Any

from allauth.account import signals as account
from allauth.account.authentication import get_authentication_records
from allauth.mfa import signals as mfa
from django.contrib.auth import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest

from reviewapp.accounts import sessions
from reviewapp.accounts.models import User
from reviewapp.accounts.single_sign_on import connect_if_waiting

METHODS = {
    "password": "password",
    "socialaccount": "single sign-on",
    "totp": "authenticator app",
    "recovery_codes": "recovery code",
}


@receiver(user_logged_in)
def start_session(request: HttpRequest, **kwargs: Any) -> None:
    sessions.start(request)
    request.session.clear_expired()


@receiver(account.user_logged_in)
def signed_in(request: HttpRequest, user: User, **kwargs: Any) -> None:
    steps = get_authentication_records(request, user)
    methods = dict.fromkeys(METHODS[step.get("type", step["method"])] for step in steps)
    sessions.log_sign_in(request, user, list(methods) or ["new account"])
    connect_if_waiting(request, user)


@receiver(mfa.authentication_failed)
def wrong_code(request: HttpRequest, user: User, **kwargs: Any) -> None:
    sessions.log_refusal(request, user, "wrong code")
