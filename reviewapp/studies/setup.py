"""Creating a study and changing its settings."""

from typing import Any

from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review.routing import resample
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import Role, Study

SETTINGS = ("threshold", "spot_check_rate", "reading_mode", "reads_per_case", "on_withdrawal")


@log.writing()
def create_study(study: Study, creator: User | None) -> Study:
    """Save a new study. Its creator gets all three roles."""
    study.save()
    words = {"name": study.name}
    log.append(
        Action.STUDY_CREATED, study, creator, study.id, wrote=[study], private=words, **_of(study)
    )
    if creator:
        set_roles(study, creator, Role.values, creator)
    return study


@log.writing()
def change_settings(study: Study, actor: User, reason: str = "", **settings: object) -> None:
    """A new threshold holds for later cases. A new rate also redraws the line for earlier ones."""
    study.refresh_from_db()
    before, old_name = _of(study), {"name": study.name}
    for name, value in settings.items():
        setattr(study, name, value)
    changes, renamed = log.changes(before, _of(study)), log.changes(old_name, {"name": study.name})
    if changes or renamed:
        study.save()
        words = renamed | {"reason": reason}
        log.append(
            Action.SETTINGS_CHANGED, study, actor, study.id, wrote=[study], private=words, **changes
        )
    if "spot_check_rate" in changes:
        resample(study, actor)


def _of(study: Study) -> dict[str, Any]:
    return {name: getattr(study, name) for name in SETTINGS}
