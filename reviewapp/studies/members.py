"""Roles, and the invitations that grant them."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from pipeline.errors import InputError
from reviewapp.accounts.credentials import create_account
from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.chain import digest
from reviewapp.review import routing
from reviewapp.studies.models import Invitation, Member, Role, Study

INVITATION_LIFE = timedelta(days=7)


@log.writing()
def set_roles(
    study: Study, user: User, roles: Collection[str], actor: User | None, reason: str = ""
) -> Member:
    """Give an account exactly these roles. None at all removes it from the study."""
    member = study.members.filter(user=user).first() or Member(study=study, user=user)
    before, after = member.roles, [role for role in Role.values if role in roles]
    if before == after:
        return member
    if member.is_coordinator and Role.COORDINATOR not in after:
        if not any(other.is_coordinator for other in study.members.exclude(user=user)):
            raise InputError("last_coordinator", "A study needs at least one coordinator.")
        # Otherwise a link that they had kept would let them back in.
        for invitation in Invitation.objects.open().filter(study=study, invited_by=user):
            close_invitation(invitation, Action.INVITATION_REVOKED, actor)
    member.roles = after
    member.save()
    if Role.EXPERT not in after:  # Or their cases would wait for them for ever.
        routing.assign(study.cases.filter(assigned_to=member), None, actor)
    log.append(
        Action.ROLES_CHANGED,
        user,
        actor,
        study.id,
        wrote=[member],
        private={"reason": reason},
        roles={"from": before, "to": after},
    )
    return member


@log.writing()
def invite(study: Study, email: str, roles: Collection[str], actor: User) -> str:
    """Return the secret of a link that works once. Only its digest is stored."""
    token = secrets.token_urlsafe(24)
    invitation = study.invitations.create(
        invited_by=actor,
        email=email.lower(),
        roles=list(roles),
        token_digest=digest(token),
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    log.append(Action.INVITED, invitation, actor, study.id, wrote=[invitation], roles=list(roles))
    return token


def find_invitation(token: str) -> Invitation | None:
    return Invitation.objects.open().filter(token_digest=digest(token)).first()


@log.writing()
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Add the invitation's roles to an account, which is created if it is new."""
    if user.email != invitation.email:
        raise InputError("wrong_account", "This invitation is for another email address.")
    if user._state.adding:
        create_account(user)
    close_invitation(invitation, Action.INVITATION_ACCEPTED, user)
    member = invitation.study.members.filter(user=user).first()
    set_roles(invitation.study, user, invitation.roles + (member.roles if member else []), user)


@log.writing()
def close_invitation(invitation: Invitation, action: Action, actor: User | None) -> None:
    if not Invitation.objects.open().filter(id=invitation.id).update(closed_at=timezone.now()):
        raise InputError("link_used", "This invitation is no longer open.")
    log.append(action, invitation, actor, invitation.study_id, wrote=[invitation])
