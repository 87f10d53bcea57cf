"""The columns of a cohort sheet, and the headers that people and REDCap give them."""

import re
from collections import defaultdict
from dataclasses import dataclass

from reviewapp.imports.cells import squeezed


@dataclass(frozen=True)
class Field:
    title: str
    help: str
    synonyms: str
    """From the surest to the least sure, which settles a sheet that has two of them."""


FIELDS = {
    "participant": Field(
        "Participant",
        "A code, never a name. Required.",
        "participant id, participant code, participant number, participant no, subject, "
        "subject id, subject code, subject number, subj, patient id, patient code, patient, "
        "pseudonym, proband, teilnehmer, participante, pid, study id, record id, code, record, id",
    ),
    "file": Field(
        "File",
        "Its name, or its path if two files share a name. Required.",
        "file path, path, relative path, file name, video file, video file name, video path, "
        "recording file, audio file, sound file, media file, video, video name, recording, audio, "
        "clip, datei, dateiname, fichier, archivo",
    ),
    "assessment": Field(
        "Assessment",
        "What the recording is for.",
        "assessment type, kind, recording type, modality, task, test, type",
    ),
    "visit": Field(
        "Visit",
        "Such as baseline, or 2.",
        "visit name, visit number, visit no, visit id, time point, session, redcap event name, "
        "event name, event, besuch, visite, visita",
    ),
    "date": Field(
        "Date",
        "The day of the recording, best as 2026-03-31.",
        "recording date, date of recording, date recorded, recorded on, recorded, video date, "
        "assessment date, visit date, date of visit, session date, datum, fecha",
    ),
    "condition": Field(
        "Condition",
        "Such as on or off medication.",
        "recording condition, medication state, med state, bedingung",
    ),
    "age": Field("Age", "In years.", "age years, age in years, age yrs, age at visit, alter, edad"),
    "sex": Field("Sex", "Female, male or other.", "sex at birth, gender, geschlecht, sexe, sexo"),
    "height": Field(
        "Height",
        "In centimetres or metres.",
        "height cm, height m, height in cm, height in m, height in, body height, stature, größe, "
        "körpergröße, taille, altura",
    ),
    "diagnosis": Field(
        "Diagnosis",
        "One made without MotorLens. Accuracy is measured against it.",
        "reference diagnosis, clinical diagnosis, dx, diag, diagnose, diagnostic, diagnóstico, "
        "reference, disease, group, label",
    ),
    "matched_pair": Field(
        "Matched pair",
        "A value that both partners share, or the partner's code.",
        "matched pair id, pair, pair id, pair number, match id, match, paar",
    ),
}
REQUIRED = ("participant", "file")

_RANKED = {
    squeezed(spelling): (rank, name)
    for name, field in FIELDS.items()
    for rank, spelling in enumerate((field.title, *field.synonyms.split(",")))
}
_BRACKET = re.compile(r"[(\[]")
_OTHER_MEANINGS = {
    "age": "month|week|day|onset|diagnos|symptom|death",
    "date": "birth|born|dob|onset|diagnos|consent|enrol|death|upload|entered",
    "diagnosis": "suspect|provisional|possible|differential|referr|secondary|family|predict|model",
}
_REDCAP_EVENTS = {"redcapeventname", "eventname"}
_REDCAP_MARKS = {"redcaprepeatinstrument", "repeatinstrument", *_REDCAP_EVENTS}
_REDCAP_OWN = re.compile(r"redcap_.*|.*_complete|complete\?.*|repeat (instrument|instance)")


def recognise(headers: list[str]) -> dict[str, int]:
    """Where each field stands among the headers, unless only the words in brackets could tell."""
    claims = defaultdict(list)
    for index, header in enumerate(headers):
        bare, *aside = _BRACKET.split(header[:200].casefold(), maxsplit=1)
        if ranked := _RANKED.get(squeezed(bare)):
            rank, name = ranked
            if not (
                aside and name in _OTHER_MEANINGS and re.search(_OTHER_MEANINGS[name], aside[0])
            ):
                claims[name].append((rank, bool(aside), index))
    places = {}
    for name, claimed in claims.items():
        (rank, has_aside, index), *others = sorted(claimed)
        if not (has_aside and name in _OTHER_MEANINGS and others and others[0][0] == rank):
            places[name] = index
    return places


def is_redcap(headers: list[str]) -> bool:
    """Whether this is an export in which a record takes several rows."""
    return not _REDCAP_MARKS.isdisjoint(map(squeezed, headers))


def record_id(headers: list[str]) -> int:
    """Where it stands. A project may rename it, but REDCap always exports it first."""
    return next((n for n, header in enumerate(headers) if squeezed(header) == "recordid"), 0)


def is_redcaps_own(header: str) -> bool:
    return bool(_REDCAP_OWN.fullmatch(header.casefold()))


def as_visit(cell: str, header: str) -> str:
    """A raw export's `visit_1_arm_1` is a labelled export's `Visit 1 (Arm 1: Drug)`."""
    if squeezed(header) not in _REDCAP_EVENTS:
        return cell
    if raw := re.fullmatch(r"(\w+)_arm_\d+", cell):
        return raw[1].replace("_", " ").capitalize()
    return cell.partition(" (Arm ")[0]
