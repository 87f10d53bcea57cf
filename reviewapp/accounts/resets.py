"""One-time links that set a new password. They come by email, or from whoever runs the server."""

from threading import Thread

from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse

from pipeline.errors import InputError
from reviewapp.accounts.credentials import end_sessions, find_account
from reviewapp.accounts.mail import send
from reviewapp.accounts.models import User
from reviewapp.accounts.tokens import revoke_tokens
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.links import absolute


class LinkSigner(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)} {user.session_epoch}"


@log.writing()
def make_link(user: User, given_by: str) -> str:
    if not user.is_active:
        raise InputError("deactivated", "This account is deactivated. Reactivate it first.")
    log.append(Action.RESET_LINK_MADE, user, None, None, given_by=given_by)
    return absolute(reverse("reset_password", args=[user.id, LinkSigner().make_token(user)]))


def mail_link(email: str) -> None:
    """In a thread, so that a slow answer does not show which addresses have accounts."""
    user = find_account(email)
    if user and user.is_active:
        context = {"link": make_link(user, given_by="email")}
        Thread(target=send, args=(user.email, "account/mail/reset.txt", context)).start()


def link_works(user: User, token: str) -> bool:
    return LinkSigner().check_token(user, token)


def reset_password(user: User, token: str, password: str) -> None:
    """Someone else may have had the old password, so their sessions and tokens go with it."""
    hashed = make_password(password)  # Slow on purpose, so not while holding the log.
    with log.writing():
        user.refresh_from_db()
        if not link_works(user, token):
            raise InputError("link_used", "This link has been used.")
        user.password = hashed
        user.save(update_fields=["password"])
        end_sessions(user, Action.PASSWORD_CHANGED, user)
        revoke_tokens(user.api_tokens.all(), user)
