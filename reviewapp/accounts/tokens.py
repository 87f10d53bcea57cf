"""API tokens: made and revoked by their owners, and checked on every call."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from pipeline.errors import InputError
from reviewapp.accounts.models import ApiToken, User
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.chain import digest

PREFIX = "motorlens_"  # So that a scanner, or a person, can tell what has leaked.
USE_NOTED_EVERY = timedelta(minutes=1)  # Or every read through the API would be a write.


@log.writing()
def create_token(user: User, name: str) -> str:
    """Return the secret, which cannot be shown again."""
    if not User.objects.filter(id=user.id, is_active=True).exists():
        raise InputError("deactivated", "This account has been deactivated.")
    secret = PREFIX + secrets.token_urlsafe(32)
    token = user.api_tokens.create(name=name, digest=digest(secret))
    log.append(Action.TOKEN_CREATED, user, user, None, wrote=[token], token=token.id)
    return secret


@log.writing()
def revoke_tokens(tokens: QuerySet[ApiToken], actor: User | None) -> None:
    for token in tokens.filter(revoked_at=None):
        token.revoked_at = timezone.now()
        token.save(update_fields=["revoked_at"])
        log.append(Action.TOKEN_REVOKED, token.user, actor, None, wrote=[token], token=token.id)


def user_of(token: str) -> User | None:
    """The active account that this secret stands for, if any."""
    live = ApiToken.objects.filter(digest=digest(token), revoked_at=None, user__is_active=True)
    found = live.select_related("user").first()
    if found is None:
        return None
    now = timezone.now()
    if found.last_used_at is None or now - found.last_used_at > USE_NOTED_EVERY:
        ApiToken.objects.filter(id=found.id).update(last_used_at=now)
    return found.user
