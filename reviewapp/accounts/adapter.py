"""Where allauth asks what this application wants."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from reviewapp.accounts import sessions
from reviewapp.accounts.credentials import change_password, find_account
from reviewapp.accounts.models import User


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def set_password(self, user: User, password: str) -> None:
        change_password(user, password, actor=user)

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        user = find_account(credentials["email"])
        cause = "wrong password" if user else "unknown address"
        again = ", asked for again while signed in" * request.user.is_authenticated
        sessions.log_refusal(request, user, cause + again)

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        sessions.log_refusal(request, user, "deactivated")
        response: HttpResponse = super().respond_user_inactive(request, user)
        return response

    def logout(self, request: HttpRequest) -> None:
        sessions.sign_out(request, "by choice")

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        return not sessions.is_fresh(self.request)


class TwoStepAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "cannot_delete_authenticator": "This site requires two-step sign-in.",
        "incorrect_code": "That code is wrong, or has been used.",
    }

    def can_delete_authenticator(self, authenticator: object) -> bool:
        return not settings.TOTP_REQUIRED
