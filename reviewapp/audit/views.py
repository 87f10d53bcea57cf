from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.apps import apps
from django.db.models import Model, Q
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils import timezone

from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.audit.verification import verify
from reviewapp.paging import page_of
from reviewapp.review import blinding
from reviewapp.review.models import Case, Sighting
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role

VERDICT_ACTIONS = (Action.VERDICT_GIVEN, Action.VERDICT_AMENDED)


@for_roles(Role.AUDITOR)
def entries(request: HttpRequest, member: Member) -> TemplateResponse:
    accounts = member.study.members.values("user")
    found = Entry.objects.filter(Q(study=member.study) | Q(study=None, subject_id__in=accounts))
    if (action := request.GET.get("action")) in Action.values:
        found = found.filter(action=action)
    page = page_of(request, found.prefetch_related("actor").order_by("-number"))
    subjects = _subjects(page)
    sealed = _sealed(member, page)
    answered = {
        entry.subject_id
        for entry in page
        if entry.action in VERDICT_ACTIONS and entry.actor_id != member.user_id
    }
    told = member.study.cases.filter(id__in=answered - sealed)
    blinding.record_sightings(member, told, Sighting.Part.VERDICTS)
    context = {
        "page": page,
        "rows": [(entry, subjects.get(entry.subject_id)) for entry in page],
        "sealed": sealed,
        "actions": Action.choices,
        "action": action,
    }
    return TemplateResponse(request, "audit/entries.html", context)


@for_roles(Role.AUDITOR)
def chain(request: HttpRequest, member: Member) -> TemplateResponse:
    context = {"chain": verify(), "now": timezone.now()}
    return TemplateResponse(request, "audit/_chain.html", context)


def _sealed(member: Member, entries: Sequence[Entry]) -> set[UUID]:
    """The waiting cases, whose entries would tell an expert what colleagues have answered."""
    if not member.is_expert:
        return set()
    concerned = member.study.cases.filter(id__in=[entry.subject_id for entry in entries])
    return set(concerned.filter(state=Case.State.WAITING).values_list("id", flat=True))


def _subjects(entries: Sequence[Entry]) -> dict[UUID, Model]:
    """The rows that the entries refer to, in one query per table."""
    ids = defaultdict(set)
    for entry in entries:
        ids[entry.subject_type].add(entry.subject_id)
    return {
        row.pk: row
        for label, wanted in ids.items()
        for row in apps.get_model(label).objects.filter(pk__in=wanted)
    }
