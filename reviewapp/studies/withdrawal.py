"""Keeping out whoever has withdrawn from a study."""

from django.utils.crypto import salted_hmac

from pipeline.errors import InputError
from reviewapp.studies.models import Participant, Study

WITHDRAWN = "This participant has withdrawn from the study, so nothing more of theirs is taken."
ERASED_FILE = "This file was erased when its participant withdrew, and cannot be added again."


def bar_digest(study: Study, key_or_fingerprint: str) -> str:
    """Keyed with the installation's secret, so the database alone cannot confirm a guess."""
    return salted_hmac(f"bar {study.id}", key_or_fingerprint, algorithm="sha256").hexdigest()


def check_open(study: Study, code: str, fingerprint: str = "") -> None:
    key = Participant.key_of(code)
    withdrawn = study.participants.filter(key=key).exclude(withdrawn_at=None)
    if withdrawn.exists() or study.bars.filter(digest=bar_digest(study, key)).exists():
        raise InputError("withdrawn", WITHDRAWN)
    if fingerprint and study.bars.filter(digest=bar_digest(study, fingerprint)).exists():
        raise InputError("withdrawn", ERASED_FILE)
