"""Accounts and passwords. The first account needs the link that `serve` prints."""

from django.utils.crypto import salted_hmac

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.audit.actions import Action


def first_account_token() -> str | None:
    """The secret of the one-time link, until that has been used."""
    if User.objects.filter(is_stand_in=False).exists():
        return None
    return salted_hmac(__name__, "first account", algorithm="sha256").hexdigest()[:32]


@log.writing()
def create_first_account(user: User) -> None:
    if first_account_token() is None:
        raise InputError("link_used", "This link has been used. Sign in instead.")
    create_account(user)


@log.writing()
def create_account(user: User) -> None:
    user.email = user.email.lower()
    if User.objects.filter(email=user.email).exists():
        raise InputError("email_taken", "This email address has an account. Sign in instead.")
    user.save()
    words = {"name": user.name, "email": user.email}
    log.append(Action.ACCOUNT_CREATED, user, user, None, wrote=[user], private=words)


def change_password(user: User, password: str, actor: User | None) -> None:
    user.set_password(password)  # Slow on purpose, so not while holding the log.
    with log.writing():
        user.save(update_fields=["password"])
        log.append(Action.PASSWORD_CHANGED, user, actor, None)
