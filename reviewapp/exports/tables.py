"""The tables of an export, each with what its columns hold."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import attrgetter

from reviewapp.analysis.models import Recording
from reviewapp.annotations.revisions import marks_after
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Series
from reviewapp.cohort.listing import FINDINGS, State, state_of
from reviewapp.exports.entries import Exported, exported
from reviewapp.exports.writers import Rows
from reviewapp.review.blinding import record_sightings
from reviewapp.review.models import REASONS, Case, Sighting
from reviewapp.studies.models import Member

Records = Iterator[Mapping[str, object]]

EVIDENCE = ("case__prediction", "case__corrected")
RECORDING = {
    "participant": "The participant's code",
    "recording": "The recording's id, which joins the tables",
    "assessment": ", ".join(ASSESSMENTS),
    "visit": "As it was imported",
    "date": "The day of the recording, if it was given",
    "condition": "As it was imported",
}
PERSON = {
    "age": "In years",
    "sex": "female, male or other",
    "height_cm": "In centimetres",
    "matched_pair": "Shared by a patient and their matched control, or the partner's code",
    "reference": "The diagnosis that was made without MotorLens",
    "withdrawn": "1 if the participant has withdrawn, and what was collected is kept",
}
DECISION = {
    "case": "The case's id. Experts know a case by its first eight characters.",
    "state": ", ".join(State),
    "decision": "The experts' label where there is one, else the accepted prediction",
    "decided_by": "experts or model",
    "provisional": "1 if the decision is the model's and no expert has signed it",
    "signed": "1 if an expert has signed the decision",
    "predicted": "The model's label. Research decision support, not a diagnosis.",
    "confidence": "The probability of the predicted label",
    "reason": f"Why the case went where it did: {', '.join(REASONS)}",
    "findings": "The codes of the quality findings, with spaces between them",
    "model_version": "The model that made the prediction",
    "withheld": "1 if the case is left out of this export because you may yet read it blinded",
}
SCORE = {
    "score": "Its name. The manual's page on voice defines those that are not listed here.",
    "value": "Empty if it could not be measured",
}


@dataclass(frozen=True)
class Table:
    title: str
    columns: Mapping[str, str]
    records: Callable[[Member], Records]

    def rows(self, member: Member) -> Rows:
        yield list(self.columns)
        for record in self.records(member):
            yield [record.get(column) for column in self.columns]


def tables() -> dict[str, Table]:
    return {
        "decisions": Table(
            "Decisions",
            RECORDING | PERSON | DECISION | {"file": "Its name", "sha256": "The file's SHA-256"},
            _decisions,
        ),
        "scores": Table("Scores", RECORDING | SCORE, _scores),
        **{
            series.name: Table(
                series.title, RECORDING | series.columns, partial(_series, kind, series)
            )
            for kind, assessment in ASSESSMENTS.items()
            if (series := assessment.series)
        },
        "verdicts": Table("Verdicts", RECORDING | VERDICT, _verdicts),
        "annotations": Table("Annotations", RECORDING | MARK, _annotations),
    }


def dictionary(described: Mapping[str, Table]) -> Rows:
    yield ["table", "column", "value", "meaning"]
    for name, table in described.items():
        yield from ([name, column, "", meaning] for column, meaning in table.columns.items())
        if name == "scores":
            for each in ASSESSMENTS.values():
                for score, title in each.score_titles.items():
                    yield [name, "score", score, f"{each.title}: {title}"]


def identity(recording: Recording) -> dict[str, object]:
    return {
        "participant": recording.participant.code,
        "recording": recording.id,
        "assessment": recording.kind,
        "visit": recording.visit,
        "date": recording.recorded_on,
        "condition": recording.condition,
    }


def person(recording: Recording) -> dict[str, object]:
    participant = recording.participant
    return vars(participant) | {"withdrawn": participant.withdrawn_at is not None}


def decision(entry: Exported) -> dict[str, object]:
    recording, case = entry
    known = {"state": state_of(recording), "withheld": hasattr(recording, "case") and not case}
    if case is None:
        return dict(known)
    return known | {
        "case": case.id,
        "decision": case.decision,
        "decided_by": case.decision and ("experts" if case.answer else "model"),
        "provisional": case.is_provisional if case.decision else None,
        "signed": case.signed,
        "predicted": case.predicted,
        "confidence": case.confidence,
        "reason": case.reason,
        "findings": " ".join(finding["code"] for finding in case.prediction.quality),
        "model_version": case.model_version,
    }


def _decisions(member: Member) -> Records:
    for entry in exported(member, "jobs", FINDINGS):
        recording = entry.recording
        file = {"file": recording.file_name, "sha256": recording.sha256}
        yield person(recording) | identity(recording) | decision(entry) | file


def _scores(member: Member) -> Records:
    for recording, case in exported(member, *EVIDENCE):
        known = identity(recording)
        for name, value in recording.assessment.scores(case.evidence).items() if case else ():
            yield known | {"score": name, "value": value}


def _series(kind: str, series: Series, member: Member) -> Records:
    for recording, case in exported(member, *EVIDENCE, kind=kind):
        known = identity(recording)
        yield from (known | row for row in (series.rows(case.evidence) if case else ()))


VERDICT = {
    "expert": "Their name",
    "given_at": "In UTC",
    "label": "Their answer",
    "severity": "On the scale of that diagnosis",
    "mode": "blind, measurements or assisted",
    "amended": "1 if the expert has replaced this verdict with a later one",
    "spent_s": "The seconds for which the case was on their screen",
    "note": "Their note or, of an amendment, its reason",
}
MARK = {
    "expert": "Their name",
    "start_s": "In seconds on the player's clock",
    "end_s": "In seconds on the player's clock",
    "kind": "Such as motor or vocal; checked, if watched in full; rejected, of a wrong detection",
    "region": "The part of the body",
}


def _verdicts(member: Member) -> Records:
    related = ("case__verdicts__expert", "case__verdicts__note")
    for recording, case in _with_answers(member, *related, case__reads_wanted__gt=0):
        verdicts = sorted(case.verdicts.all(), key=attrgetter("created_at"))
        if case.state != Case.State.REVIEWED:  # Or `disclose` has put it on record.
            record_sightings(member, [case], Sighting.Part.VERDICTS)
        amended = {verdict.amends_id for verdict in verdicts}
        for verdict in verdicts:
            said = {"expert": verdict.expert, "note": verdict.note, "given_at": verdict.created_at}
            yield vars(verdict) | identity(recording) | said | {"amended": verdict.id in amended}


def _annotations(member: Member) -> Records:
    annotated = member.study.cases.exclude(revisions=None)
    for recording, case in _with_answers(member, "case__revisions__expert", case__in=annotated):
        history = sorted(case.revisions.all(), key=attrgetter("expert_id", "number"))
        for expert, revisions in groupby(history, attrgetter("expert")):
            for mark in marks_after((each.added, each.removed) for each in revisions):
                span = {"start_s": mark.start_ms / 1000, "end_s": mark.end_ms / 1000}
                yield identity(recording) | mark._asdict() | span | {"expert": expert}


def _with_answers(
    member: Member, *related: str, **narrowed: object
) -> Iterator[tuple[Recording, Case]]:
    """An expert is not told what colleagues have made of a case that still waits."""
    for recording, case in exported(member, *related, **narrowed):
        if case and not (member.is_expert and case.state == Case.State.WAITING):
            yield recording, case
