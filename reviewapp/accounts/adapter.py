from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest
from django.urls import reverse

from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.audit.actions import Action


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("home")

    def set_password(self, user: User, password: str) -> None:
        user.set_password(password)  # Slow on purpose, so not while holding the log.
        with log.writing():
            user.save(update_fields=["password"])
            log.append(Action.PASSWORD_CHANGED, user, user, None)
