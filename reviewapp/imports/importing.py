"""Comparing a cohort with its study, and writing to the study what is new."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from reviewapp.accounts.models import User
from reviewapp.analysis.ingest import Details
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.imports.plan import Holdings, Item, Stored, Values
from reviewapp.studies import participants
from reviewapp.studies.models import Participant, Study
from reviewapp.studies.withdrawal import WITHDRAWN, bar_digest, check_open

# The model's name for each of the sheet's fields.
PARTICIPANT = {
    "age": "age",
    "sex": "sex",
    "height": "height_cm",
    "diagnosis": "reference",
    "matched_pair": "matched_pair",
}
RECORDING = {"visit": "visit", "date": "recorded_on", "condition": "condition"}
BLANK = (None, "")


def holdings_of(study: Study | None, keys: Collection[str], sizes: Collection[int]) -> Holdings:
    if study is None:
        return Holdings()
    people = study.participants.filter(key__in=keys, is_erased=False)
    rows = people.values("key", "withdrawn_at", *PARTICIPANT.values())
    refused = [row["key"] for row in rows if row["withdrawn_at"]]
    if bars := set(study.bars.values_list("digest", flat=True)):
        refused += [key for key in keys if bar_digest(study, key) in bars]
    described = RECORDING | {"participant": "participant__code", "assessment": "kind"}
    identity = ("id", "sha256", "size_bytes", "fingerprint")
    as_large = study.recordings.filter(size_bytes__in=sizes).exclude(sha256="")
    return Holdings(
        {row["key"]: _filled(row, PARTICIPANT) for row in rows},
        dict.fromkeys(refused, WITHDRAWN),
        [
            Stored(**{name: row[name] for name in identity}, values=_filled(row, described))
            for row in as_large.values(*identity, *described.values())
        ],
    )


def details_of(item: Item) -> Details:
    values = item.values
    return Details(
        kind=values["assessment"],
        code=values["participant"],
        reference=values.get("diagnosis", ""),
        **{field: values[name] for name, field in RECORDING.items() if name in values},
        bulk=True,
    )


def file_name_of(item: Item) -> str:
    """With its folders, which are all that tells one IMG_0001.MOV from another."""
    return item.path.encode(errors="replace").decode()[-255:]


def fill_blanks(study: Study, items: Iterable[Item], actor: User | None) -> None:
    """Enrol the items' participants, and add what the study lacks. Nothing is overwritten."""
    done = set()
    for item in items:
        if item.person not in done and (item.fills_blanks or not item.stored):
            _describe_participant(study, item.values, actor)
            done.add(item.person)
        if item.stored and item.fills_blanks:
            _describe_recording(study, item.stored, item.values, actor)


@log.writing()
def _describe_participant(study: Study, values: Values, actor: User | None) -> None:
    code = values["participant"]
    participant = participants.find(study, code) or Participant(study=study, code=code)
    _fill(participant, PARTICIPANT, values)
    participants.save_participant(participant, actor, reason="From a cohort sheet")


@log.writing()
def _describe_recording(study: Study, stored: Stored, values: Values, actor: User | None) -> None:
    check_open(study, values["participant"])
    recording = study.recordings.get(id=stored.id)
    if filled := _fill(recording, RECORDING, values):
        recording.save(update_fields=list(filled))
        log.append(
            Action.DESCRIBED,
            recording,
            actor,
            study.id,
            wrote=[recording],
            private=log.changes({}, filled),
            about=recording.participant,
            fields=list(filled),
        )


def _fill(row: object, fields: dict[str, str], values: Values) -> dict[str, str]:
    filled = {}
    for name, field in fields.items():
        if name in values and getattr(row, field) in BLANK:
            setattr(row, field, values[name])
            filled[field] = str(values[name])
    return filled


def _filled(row: Mapping[str, Any], fields: dict[str, str]) -> Values:
    return {name: row[field] for name, field in fields.items() if row[field] not in BLANK}
