"""Creating a study and changing its settings."""

from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review.routing import resample
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import Role, Study

TRIAGE_SETTINGS = ("threshold", "spot_check_rate", "reading_mode", "reads_per_case")


@log.writing()
def create_study(study: Study, creator: User | None) -> Study:
    """Save a new study. Its creator gets all three roles."""
    study.save()
    log.append(Action.STUDY_CREATED, study, creator, study.id, **_loggable(study))
    if creator:
        set_roles(study, creator, Role.values, creator)
    return study


@log.writing()
def change_settings(study: Study, actor: User, **settings: object) -> None:
    """A new threshold holds for later cases. A new rate also redraws the line for earlier ones."""
    study.refresh_from_db()
    before = _loggable(study)
    for name, value in settings.items():
        setattr(study, name, value)
    after = _loggable(study)
    changes = {
        key: {"from": before[key], "to": after[key]} for key in after if after[key] != before[key]
    }
    if changes:
        study.save()
        log.append(Action.SETTINGS_CHANGED, study, actor, study.id, **changes)
    if "spot_check_rate" in changes:
        resample(study, actor)


def _loggable(study: Study) -> dict[str, object]:
    return {name: getattr(study, name) for name in TRIAGE_SETTINGS} | study.digests("name")
