"""Finding a study's recordings, and saying where each stands."""

from enum import StrEnum

from django.db.models import Exists, F, OuterRef, Prefetch, Q, QuerySet

from reviewapp.analysis.models import Job, Prediction, Recording
from reviewapp.review.blinding import is_blinded
from reviewapp.review.finding import case_called
from reviewapp.review.models import Case
from reviewapp.studies.models import Member, Participant, Study


class State(StrEnum):
    WORKING = "working"
    FAILED = "failed"
    CANCELLED = "cancelled"
    WAITING = "waiting"
    ACCEPTED = "accepted"
    REVIEWED = "reviewed"
    SIGNED = "signed"
    WITHDRAWN = "withdrawn"


STATE_NAMES = {state: state.title() for state in State} | {
    State.WORKING: "Being analysed",
    State.WAITING: Case.State.WAITING.label,
    State.ACCEPTED: Case.State.ACCEPTED.label,
}
FINDINGS = Prefetch("case__prediction", Prediction.objects.only("quality"))
FEW = 10_000
SORTS = {
    "added": "created_at",
    "participant": "participant__key",
    "date": "recorded_on",
    "confidence": "case__confidence",
}


def state_of(recording: Recording) -> State:
    """An analysis that is run again shows, but its failure does not hide the case."""
    job, case = recording.analysis_job, getattr(recording, "case", None)
    if job.is_active or (job.state == Job.State.DONE and not case):  # Read as it was ending.
        return State.WORKING
    if case:
        return State.SIGNED if case.signed else State(case.state)
    return State.WITHDRAWN if recording.participant.withdrawn_at else State(job.state)


def in_state(study: Study, recordings: QuerySet[Recording], state: State) -> QuerySet[Recording]:
    """A recording is failed or cancelled if any of its jobs is."""
    if state in (State.FAILED, State.CANCELLED):
        stopped = Job.objects.filter(state=state).values("recording")
        return recordings.filter(id__in=stopped, participant__withdrawn_at=None)
    if state == State.WORKING:
        active = Job.objects.filter(task=Job.Task.ANALYSIS, state__in=Job.ACTIVE)
        return recordings.filter(id__in=active.values("recording"))
    if state == State.WITHDRAWN:
        return recordings.filter(participant__in=Participant.objects.exclude(withdrawn_at=None))
    if state == State.SIGNED:
        return of_cases(recordings, study.cases.filter(signed=True))
    cases = study.cases.filter(state=state)
    return of_cases(recordings, cases if state == State.WAITING else cases.filter(signed=False))


def of_cases(recordings: QuerySet[Recording], cases: QuerySet[Case]) -> QuerySet[Recording]:
    """A few cases are quickest gathered first, and many are quickest met along the list."""
    if cases[:FEW].count() < FEW:
        return recordings.filter(id__in=cases.values("recording"))
    return recordings.filter(Exists(cases.filter(recording=OuterRef("id"))))


def matching(member: Member, recordings: QuerySet[Recording], term: str) -> QuerySet[Recording]:
    study = member.study
    people = study.participants.filter(key__contains=Participant.key_of(term)).values("id")
    words = Q(file_name__icontains=term) | Q(visit__iexact=term) | Q(condition__iexact=term)
    case = case_called(study, term)
    if case and not (is_blinded(member) and case.state == Case.State.WAITING):
        words |= Q(id=case.recording_id)
    return recordings.filter(Q(participant__in=people) | words)


def in_order(recordings: QuerySet[Recording], sort: str) -> QuerySet[Recording]:
    """`sort` is a key of `SORTS`, after a minus for descending. What is missing comes last."""
    name = SORTS[sort.removeprefix("-")]
    if name == "created_at":
        return recordings.order_by(sort.replace("added", name))
    column = F(name).desc if sort.startswith("-") else F(name).asc
    return recordings.order_by(column(nulls_last=True), "created_at")


def with_confidence(
    study: Study, recordings: QuerySet[Recording], sort: str
) -> QuerySet[Recording] | None:
    """Of a list by confidence, the part that has one, which can be read off an index."""
    if sort.removeprefix("-") != "confidence":
        return None
    known = recordings.filter(case__study=study, case__confidence__gte=0)
    return known.order_by(sort.replace("confidence", "case__confidence"), "created_at")


def with_states(recordings: QuerySet[Recording]) -> QuerySet[Recording]:
    """With all that a list shows, in a fixed number of queries."""
    return recordings.prefetch_related("participant", "jobs", "case__assigned_to__user", FINDINGS)
