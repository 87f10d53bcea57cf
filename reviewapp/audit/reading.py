"""Entries as people read them: references resolved, and nothing that would unblind the reader."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.apps import apps
from django.db.models import Model

from reviewapp.accounts.models import User
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Annex, Entry
from reviewapp.review import blinding
from reviewapp.review.models import Case, Sighting
from reviewapp.studies.models import Member, Participant

VERDICT_ACTIONS = (Action.VERDICT_GIVEN, Action.VERDICT_AMENDED)
AN_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Line:
    entry: Entry
    actor: User | None
    subject: Model | None
    facts: dict[str, str] | None
    """None while they are withheld from a reader who is also an expert."""

    @property
    def rows_sealed(self) -> int:
        return self.entry.seals.count("=")


def lines(member: Member, entries: Sequence[Entry]) -> list[Line]:
    subjects = _subjects(entries)
    annexes = {each.entry_id: each for each in Annex.objects.filter(entry__in=entries)}
    mentioned = {found for entry in entries for found in AN_ID.findall(entry.details)}
    users = User.objects.in_bulk({*mentioned, *filter(None, (each.actor_id for each in entries))})
    names = {
        str(row.id): str(row)
        for row in (*users.values(), *Participant.objects.filter(id__in=mentioned))
    }
    hidden = withheld(member, list(subjects))
    answered = {
        e.subject_id
        for e in entries
        if e.action in VERDICT_ACTIONS and e.actor_id != member.user_id
    }
    told = [
        case
        for key, case in subjects.items()
        if key in answered - hidden and isinstance(case, Case)
    ]
    blinding.record_sightings(member, told, Sighting.Part.VERDICTS)

    def facts(entry: Entry) -> dict[str, str]:
        annex = annexes.get(entry.number)
        private = (annex.content or {"personal details": "erased"}) if annex else {}
        public = {key: in_words(value, names) for key, value in entry.facts.items()}
        both = public | {key: in_words(value, {}) for key, value in private.items()}
        return {re.sub("_s$", " (s)", key).replace("_", " "): value for key, value in both.items()}

    return [
        Line(
            entry,
            users.get(entry.actor_id),
            subjects.get(entry.subject_id) if entry.subject_id else None,
            None if entry.subject_id in hidden else facts(entry),
        )
        for entry in entries
    ]


def withheld(member: Member, subjects: Collection[UUID]) -> set[UUID]:
    """The waiting cases and their participants, whose entries hold answers and diagnoses."""
    if not member.is_expert:
        return set()
    waiting = Case.objects.filter(state=Case.State.WAITING)
    return {
        *waiting.filter(id__in=subjects).values_list("id", flat=True),
        *waiting.filter(participant__in=subjects).values_list("participant", flat=True),
    }


def in_words(value: object, names: Mapping[str, str]) -> str:
    match value:
        case {"from": before, "to": after}:
            return f"{in_words(before, names)} → {in_words(after, names)}"
        case [*items]:
            return ", ".join(in_words(item, names) for item in items) or "none"
        case None | "":
            return "none"
        case bool():
            return "yes" if value else "no"
    return names.get(str(value), str(value))


def _subjects(entries: Sequence[Entry]) -> dict[UUID, Model]:
    """The rows that the entries refer to, in one query per table."""
    ids = defaultdict(set)
    for entry in entries:
        ids[entry.subject_type].add(entry.subject_id)
    return {
        row.pk: row
        for model in apps.get_models()
        if (wanted := ids.get(model._meta.label_lower))
        for row in model._default_manager.filter(pk__in=wanted)
    }
