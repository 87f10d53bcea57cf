"""What an auditor takes away: checkpoints, and the chain with their study's entries in full."""

import json
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase

from reviewapp.audit import log, witness
from reviewapp.audit.actions import Action
from reviewapp.audit.chain import Link
from reviewapp.audit.exported import COLUMNS, record_of
from reviewapp.audit.reading import VERDICT_ACTIONS, withheld
from reviewapp.exports.views import CSV, attachment
from reviewapp.exports.writers import csv_chunks
from reviewapp.review import blinding
from reviewapp.review.models import Case, Sighting
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role

LINKS_AT_ONCE = 1000


@for_roles(Role.AUDITOR)
def checkpoint(request: HttpRequest, member: Member) -> HttpResponseBase:
    with log.writing():
        log.append(Action.CHECKPOINT_TAKEN, member.study, member.user, member.study_id)
        signed = witness.checkpoint_now()
    return attachment(
        iter([signed.as_json()]), "application/json", f"checkpoint-{signed.number}.json"
    )


@for_roles(Role.AUDITOR)
def export(request: HttpRequest, member: Member) -> HttpResponseBase:
    name = "log.csv" if request.GET.get("format") == "csv" else "log.jsonl"
    with log.writing():
        last = log.append(
            Action.LOG_EXPORTED, member.study, member.user, member.study_id, file=name
        )
    records = map(record_of, _links(member, last.number))
    if name == "log.jsonl":
        return attachment(_json_lines(records), "application/jsonl", name)
    rows = ([record.get(column) for column in COLUMNS] for record in records)
    return attachment(csv_chunks(chain([COLUMNS], rows)), CSV, name)


def _json_lines(records: Iterator[dict[str, object]]) -> Iterator[str]:
    while batch := list(islice(records, LINKS_AT_ONCE)):
        yield "".join(json.dumps(record) + "\n" for record in batch)


def _links(member: Member, last: int) -> Iterator[Link]:
    """Other studies' entries keep only their places, so the whole chain can still be checked."""
    study = member.study_id.hex
    accounts = {"", *(each.user_id.hex for each in member.study.members.all())}
    links = takewhile(lambda link: link.number <= last, log.links_after(0))
    while batch := list(islice(links, LINKS_AT_ONCE)):
        own = (link.content for link in batch if link.study == study and link.content)
        answered = {UUID(each.subject) for each in own if each.action in VERDICT_ACTIONS}
        hidden = withheld(member, answered)
        told = Case.objects.filter(id__in=answered - hidden).only("id")
        blinding.record_sightings(member, told, Sighting.Part.VERDICTS)
        secret = {each.hex for each in hidden}
        for link in batch:
            subject = link.content.subject if link.content else ""
            is_theirs = link.study == study or (not link.study and subject in accounts)
            yield link if is_theirs and subject not in secret else link._replace(content=None)
