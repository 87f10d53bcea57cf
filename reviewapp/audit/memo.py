"""Remembering what was worked out from a study, for as long as its log shows no change."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps

from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.studies.models import Study

REMEMBERED = 4


def until_changed[*Arguments, Result](
    work: Callable[[Study, *Arguments], Result],
) -> Callable[[Study, *Arguments], Result]:
    """For a function that only reads. Callers share its result, so none may alter it."""

    @lru_cache(REMEMBERED)
    def as_of(head: Hashable, study: Study, *arguments: *Arguments) -> Result:
        return work(study, *arguments)

    @wraps(work)
    def remembered(study: Study, *arguments: *Arguments) -> Result:
        changes = Entry.objects.filter(study_id=study.id).exclude(action=Action.SEEN)
        return as_of(changes.order_by("number").values_list("hash").last(), study, *arguments)

    return remembered
