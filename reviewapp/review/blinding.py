"""Who is shown what of a case. Pages ask here, and whatever they show is put on record."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q, QuerySet

from reviewapp.analysis.models import Job
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review.models import Case, Sighting, Verdict
from reviewapp.studies.models import Member, ReadingMode


def readable_cases(member: Member) -> QuerySet[Case]:
    """An expert's cases: those that wait, and those that they have opened or answered."""
    opened = Sighting.objects.filter(user=member.user, mode__in=ReadingMode).values("case")
    cases = member.study.cases.filter(Q(state=Case.State.WAITING) | Q(id__in=opened))
    return cases.exclude(state=Case.State.WITHDRAWN)


def open_to(member: Member) -> QuerySet[Case]:
    """This expert's queue."""
    return could_read(member).filter(Q(assigned_to=None) | Q(assigned_to=member))


def could_read(member: Member) -> QuerySet[Case]:
    """The waiting cases that this member has not answered, and knows no colleague's answer to."""
    answered = Verdict.objects.filter(expert=member.user)
    known = Sighting.objects.filter(user=member.user, mode=Sighting.Part.VERDICTS)
    waiting = member.study.cases.filter(state=Case.State.WAITING)
    return waiting.exclude(id__in=answered.values("case")).exclude(id__in=known.values("case"))


def knowing_verdicts(case: Case) -> list[UUID]:
    """The users who have been shown what someone else answered."""
    return list(case.sightings.filter(mode=Sighting.Part.VERDICTS).values_list("user", flat=True))


def is_blinded(member: Member) -> bool:
    """Whether this member must be kept from what the model made of the waiting cases."""
    return member.is_expert and member.study.reading_mode != ReadingMode.ASSISTED


def reading_mode(member: Member, case: Case) -> ReadingMode:
    """The study's mode, or a more revealing one in which this member has seen the case."""
    modes = {member.study.reading_mode}
    seen = _seen(member, case)
    modes.update(seen.intersection(ReadingMode.values))
    if Sighting.Part.FIGURES in seen:
        modes.add(ReadingMode.MEASUREMENTS)
    recording = case.recording
    if recording.playback_job.state == Job.State.DONE and not hasattr(recording, "playback"):
        modes.add(ReadingMode.MEASUREMENTS)  # A table of numbers has nothing else to show.
    return ReadingMode(max(modes, key=ReadingMode.values.index))


def visible(case: Case, mode: ReadingMode) -> dict[str, object]:
    """The template context of a case in a mode. What is not in it cannot leak from it."""
    prediction, recording = case.shown, case.recording
    assessment = recording.assessment
    context: dict[str, object] = {"duration_s": prediction.duration_s}
    if mode != ReadingMode.BLIND:
        evidence = assessment.with_height(prediction.evidence, recording.participant.height_m)
        context["evidence"] = evidence
        context["figures"] = assessment.figures(evidence)
        context["plot"] = lambda: assessment.plot(evidence)  # Only if the template asks for it.
        context["measurement"] = prediction.measurement
        context["moments"] = {
            "events": [vars(each) for each in assessment.events(evidence)],
            "highlights": [vars(each) for each in assessment.highlights(evidence)],
        }
    if mode == ReadingMode.ASSISTED:
        context["prediction"] = prediction
        context["explanation"] = prediction.explanation
        context["explained"] = assessment.explained(prediction.explanation)
        context["uncorrected"] = case.corrected and case.prediction
        context["routing"] = case.routings.latest("created_at")
    return context


def shown(member: Member, case: Case, mode: ReadingMode) -> list[str]:
    """The parts of a case that lay open to a member who reads it in this mode."""
    has_read = case.verdicts.filter(expert=member.user).exists()
    parts = {
        "recording": hasattr(case.recording, "playback"),
        "measurements": mode != ReadingMode.BLIND,
        "prediction": mode == ReadingMode.ASSISTED,
        "identity": has_read or member.is_coordinator or member.is_auditor,
        "verdicts": Sighting.Part.VERDICTS in _seen(member, case),
    }
    return [part for part, was_shown in parts.items() if was_shown]


def verdicts_for(member: Member, case: Case) -> list[Verdict]:
    """A case's verdicts, oldest first. While it waits, an expert gets only their own."""
    verdicts = case.verdicts.select_related("expert", "note", "amendment").order_by("created_at")
    if member.is_expert and case.state == Case.State.WAITING:
        verdicts = verdicts.filter(expert=member.user)
    if any(verdict.expert_id != member.user_id for verdict in verdicts):
        record_sightings(member, [case], Sighting.Part.VERDICTS)
    return list(verdicts)


def disclose(member: Member, cases: Collection[Case]) -> Collection[Case]:
    """The cases whose predictions a coordinator or an auditor is about to be shown.

    One who is also an expert is not shown those of waiting cases, unless they have asked to be.
    """
    if is_blinded(member):
        unseen = _unseen(member, cases, ReadingMode.ASSISTED)
        withheld = {case for case in unseen if case.state == Case.State.WAITING}
        cases = [case for case in cases if case not in withheld]
    record_sightings(member, cases, ReadingMode.ASSISTED)
    record_decisions_seen(member, cases)
    return cases


def record_decisions_seen(member: Member, cases: Collection[Case]) -> None:
    deciding = Verdict.objects.filter(id__in=[case.verdict_id for case in cases if case.verdict_id])
    others = set(deciding.exclude(expert=member.user).values_list("id", flat=True))
    by_others = [case for case in cases if case.verdict_id in others]
    record_sightings(member, by_others, Sighting.Part.VERDICTS)


def record_sightings(member: Member, cases: Collection[Case], mode: str) -> None:
    if not _unseen(member, cases, mode):  # The usual answer, and it takes no lock.
        return
    with log.writing():
        if new := _unseen(member, cases, mode):
            seen = [Sighting(case=case, user=member.user, mode=mode) for case in new]
            Sighting.objects.bulk_create(seen)
            subject = new[0] if len(new) == 1 else member.study
            log.append(
                Action.SEEN,
                subject,
                member.user,
                member.study_id,
                wrote=seen,
                mode=mode,
                cases=len(new),
            )


def _seen(member: Member, case: Case) -> set[str]:
    return set(case.sightings.filter(user=member.user).values_list("mode", flat=True))


def _unseen(member: Member, cases: Collection[Case], mode: str) -> list[Case]:
    sightings = Sighting.objects.filter(user=member.user, case__in=cases, mode=mode)
    seen = set(sightings.values_list("case", flat=True))
    return [case for case in cases if case.id not in seen]
