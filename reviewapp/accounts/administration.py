"""What is done to other people's accounts. From a page, none of it lets anyone into one."""

from uuid import UUID

from allauth.mfa.models import Authenticator

from pipeline.errors import InputError
from reviewapp.accounts.credentials import end_sessions
from reviewapp.accounts.models import User
from reviewapp.accounts.tokens import revoke_tokens
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.studies.members import close_invitation, set_roles
from reviewapp.studies.models import Invitation, Role, Study


@log.writing()
def deactivate(user: User, actor: User | None) -> None:
    user.refresh_from_db()
    if not user.is_active:
        return
    _keep_a_manager(user, actor)
    user.is_active = False
    user.save(update_fields=["is_active"])
    end_sessions(user, Action.DEACTIVATED, actor)
    revoke_tokens(user.api_tokens.all(), actor)
    # Otherwise a link that they had kept would let them back in, under another address.
    for invitation in Invitation.objects.open().filter(invited_by=user):
        close_invitation(invitation, Action.INVITATION_REVOKED, actor)


@log.writing()
def reactivate(user: User, actor: User | None) -> None:
    user.refresh_from_db()
    if not user.is_active:
        user.is_active = True
        user.save(update_fields=["is_active"])
        # A sign-in that was waiting for its code may have finished since the deactivation.
        end_sessions(user, Action.REACTIVATED, actor)


@log.writing()
def set_manager(user: User, actor: User | None, manages: bool = True) -> None:
    user.refresh_from_db()
    if user.manages_accounts == manages:
        return
    _keep_a_manager(user, actor)
    user.manages_accounts = manages
    user.save(update_fields=["manages_accounts"])
    log.append(Action.MANAGER_CHANGED, user, actor, None, wrote=[user], manages_accounts=manages)


@log.writing()
def remove_totp(user: User) -> None:
    """For someone who has lost both their phone and their recovery codes."""
    removed, _ = Authenticator.objects.filter(user=user).delete()
    if not removed:
        raise InputError("no_totp", "This account has no two-step sign-in.")
    end_sessions(user, Action.TOTP_REMOVED, None)


@log.writing()
def make_coordinator(user: User, study_id: UUID) -> None:
    study = Study.objects.filter(id=study_id, is_demo=False).first()
    if study is None:
        raise InputError("no_study", f"No study has the id {study_id}.")
    member = study.members.filter(user=user).first()
    set_roles(study, user, [Role.COORDINATOR, *(member.roles if member else [])], None)


def _keep_a_manager(leaving: User, actor: User | None) -> None:
    """Only on the page: whoever runs the server can always name another."""
    others = User.objects.filter(manages_accounts=True, is_active=True).exclude(id=leaving.id)
    if actor and leaving.manages_accounts and not others.exists():
        raise InputError("last_manager", "Let someone else manage accounts first.")
