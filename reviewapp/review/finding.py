"""Finding a case by what pages call it."""

import re
from uuid import UUID

from reviewapp.review.models import Case
from reviewapp.studies.models import Study


def case_called(study: Study, name: str) -> Case | None:
    """By the eight digits that pages show of its id, or of its recording's."""
    if not (match := re.fullmatch(r"(?:case +)?([0-9a-f]{8})", name.casefold())):
        return None
    span = UUID(match[1] + "0" * 24), UUID(match[1] + "f" * 24)
    found = [*Case.objects.filter(id__range=span), *Case.objects.filter(recording__id__range=span)]
    return next((case for case in found if case.study_id == study.id), None)
