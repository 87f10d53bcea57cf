"""Accounts and passwords. The first account needs the link that `serve` prints."""

from django.utils.crypto import salted_hmac

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.audit.actions import Action


def find_account(email: str) -> User | None:
    return User.objects.filter(email=email.lower(), is_stand_in=False).first()


def first_account_token() -> str | None:
    """The secret of the one-time link, until that has been used."""
    if User.objects.filter(is_stand_in=False).exists():
        return None
    return salted_hmac(__name__, "first account", algorithm="sha256").hexdigest()[:32]


@log.writing()
def create_first_account(user: User) -> None:
    if first_account_token() is None:
        raise InputError("link_used", "This link has been used. Sign in instead.")
    user.manages_accounts = True
    create_account(user)


@log.writing()
def create_account(user: User) -> None:
    user.email = user.email.lower()
    if User.objects.filter(email=user.email).exists():
        raise InputError("email_taken", "This email address has an account. Sign in instead.")
    user.save()
    words = {"name": user.name, "email": user.email}
    log.append(Action.ACCOUNT_CREATED, user, user, None, wrote=[user], private=words)


@log.writing()
def end_sessions(user: User, action: Action, actor: User | None) -> None:
    """End an account's sessions and reset links for good, and log the change that calls for it."""
    user.refresh_from_db()
    user.session_epoch += 1
    user.save(update_fields=["session_epoch"])
    log.append(action, user, actor, None, wrote=[user])


def change_password(user: User, password: str, actor: User | None) -> None:
    user.set_password(password)  # Slow on purpose, so not while holding the log.
    with log.writing():
        user.save(update_fields=["password"])
        log.append(Action.PASSWORD_CHANGED, user, actor, None)
