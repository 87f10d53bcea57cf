"""The study that a command names, which may not exist yet."""

from pathlib import Path

from django.db import connection

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.studies.forms import StudyForm
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import Role, Study
from reviewapp.studies.setup import create_study


def find_study(name: str) -> Study | None:
    """By its name in any letter case, or by its id. Looking creates no database."""
    if not StudyForm({"name": name}).is_valid():
        raise InputError("bad_name", "A study's name has 1 to 100 characters.")
    if connection.vendor == "sqlite" and not _has_file():
        return None
    if Study._meta.db_table not in connection.introspection.table_names():
        return None
    asked = name.strip().casefold()
    found = [each for each in Study.objects.all() if asked in (each.name.casefold(), str(each.id))]
    if len(found) > 1:
        ids = ", ".join(str(study.id) for study in found)
        raise InputError("namesakes", f"Several studies have that name. Give one's id: {ids}.")
    if found and found[0].is_demo:
        raise InputError("demo", "The demo holds only synthetic recordings. Name another study.")
    return found[0] if found else None


@log.writing()
def found_study(name: str, coordinator: str) -> Study:
    """Create it for that account, or the only one, or else for the first that is ever made."""
    if study := find_study(name):  # Another import was quicker.
        return study
    accounts = User.objects.filter(is_stand_in=False)
    active = accounts.filter(is_active=True)
    owners = list((active.filter(email=coordinator.lower()) if coordinator else active)[:2])
    if coordinator and not owners:
        raise InputError("no_account", f"No account has the address {coordinator}.")
    if len(owners) != 1 and accounts.exists():
        raise InputError("no_account", "The study is new. Say whose it is: --coordinator EMAIL.")
    study = create_study(Study(name=name.strip()), None)
    for owner in owners:
        set_roles(study, owner, Role.values, None)
    return study


@log.writing()
def adopt_studies(first_account: User) -> None:
    """Give the first account the studies that were imported before it."""
    for study in Study.objects.filter(is_demo=False, members=None):
        set_roles(study, first_account, Role.values, None)


def _has_file() -> bool:
    return connection.connection is not None or Path(connection.settings_dict["NAME"]).exists()
