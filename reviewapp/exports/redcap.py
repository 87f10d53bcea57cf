"""The shape that REDCap imports: a record for each participant, and a repeat for each recording."""

from itertools import groupby

from reviewapp.assessments import ASSESSMENTS
from reviewapp.exports import tables
from reviewapp.exports.entries import exported
from reviewapp.exports.writers import Rows
from reviewapp.studies.models import Member

PREFIX = "ml_"  # So that no field of an existing project is overwritten.
PERSON_FORM, RECORDING_FORM = "motorlens_participant", "motorlens_recording"
DICTIONARY_HEADER = (
    "Variable / Field Name",
    "Form Name",
    "Section Header",
    "Field Type",
    "Field Label",
    "Choices, Calculations, OR Slider Labels",
    "Field Note",
    "Text Validation Type OR Show Slider Number",
    "Text Validation Min",
    "Text Validation Max",
    "Identifier?",
    "Branching Logic (Show field only if...)",
    "Required Field?",
    "Custom Alignment",
    "Question Number (surveys only)",
    "Matrix Group Name",
    "Matrix Ranking?",
    "Field Annotation",
)
YES_OR_NO = {"withdrawn", "provisional", "signed", "withheld"}
VALIDATIONS = {"age": "integer", "height_cm": "number", "confidence": "number", "date": "date_ymd"}


def records(member: Member) -> Rows:
    own, repeated = tables.PERSON, _recording_fields() | _scores()
    repeat = ["redcap_repeat_instrument", "redcap_repeat_instance"]
    yield ["record_id", *repeat, *(PREFIX + name for name in own | repeated)]
    entries = exported(member, "jobs", *tables.EVIDENCE)
    for code, theirs in groupby(entries, lambda entry: entry.recording.participant.code):
        for instance, entry in enumerate(theirs, start=1):
            recording, case = entry
            if instance == 1:
                yield [code, "", "", *map(tables.person(recording).get, own), *[""] * len(repeated)]
            scores = recording.assessment.scores(case.evidence) if case else {}
            values = {**scores, **tables.identity(recording), **tables.decision(entry)}
            yield [code, RECORDING_FORM, instance, *[""] * len(own), *map(values.get, repeated)]


def dictionary() -> Rows:
    def field(name: str, form: str, label: str, note: str = "", validation: str = "") -> list[str]:
        kind = "yesno" if name.removeprefix(PREFIX) in YES_OR_NO else "text"
        cells = [name, form, "", kind, label, "", note, validation]
        return cells + [""] * (len(DICTIONARY_HEADER) - len(cells))

    yield DICTIONARY_HEADER
    yield field("record_id", PERSON_FORM, "Participant")
    for form, fields in ((PERSON_FORM, tables.PERSON), (RECORDING_FORM, _recording_fields())):
        for name, note in fields.items():
            label = name.replace("_", " ").capitalize()
            yield field(PREFIX + name, form, label, note, VALIDATIONS.get(name, ""))
    for name, title in _scores().items():
        yield field(PREFIX + name, RECORDING_FORM, title, validation="number")


def _recording_fields() -> dict[str, str]:
    fields = tables.RECORDING | tables.DECISION
    return {name: note for name, note in fields.items() if name != "participant"}


def _scores() -> dict[str, str]:
    return {k: title for each in ASSESSMENTS.values() for k, title in each.score_titles.items()}
