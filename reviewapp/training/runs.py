"""Asking for work on a study's models, and a worker's part in training and trials."""

import json
from pathlib import Path

from django.db.models import QuerySet

from pipeline.errors import InputError
from pipeline.types import Progress
from reviewapp.analysis import jobs
from reviewapp.analysis.isolation import run_child
from reviewapp.analysis.models import Job
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.studies.models import Member, Study
from reviewapp.training import cohort, versions
from reviewapp.training.models import ModelVersion

TASKS = (Job.Task.TRAINING, Job.Task.TRIAL, Job.Task.RESCORING)
EXAMPLES = "examples.json"


def jobs_of(study: Study) -> QuerySet[Job]:
    """Newest first. Naming every state lets the database use its index."""
    return study.jobs.filter(state__in=Job.State, task__in=TASKS).order_by("-queued_at")


@log.writing()
def request(member: Member, kind: str, task: Job.Task, version: ModelVersion | None = None) -> Job:
    """Queue a job, unless there is one under way for this assessment's model."""
    study = member.study
    if jobs_of(study).filter(state__in=Job.ACTIVE, arguments__kind=kind).exists():
        raise InputError("busy", "Work on this model is under way. Wait for it to end.")
    arguments = {"kind": kind, "member": member.id.hex, "version": version and version.id.hex}
    job = Job(study=study, task=task, arguments=arguments)
    jobs.enqueue(job)
    log.append(Action.JOB_REQUESTED, version or study, member.user, study.id, task=task, kind=kind)
    return job


def asker(job: Job) -> Member:
    return job.study.members.get(id=job.arguments["member"])


def perform_training(job: Job, folder: Path, heartbeat: Progress) -> None:
    study, member, kind = job.study, asker(job), job.arguments["kind"]
    current = versions.in_use(study, kind)
    # A part that is kept must be new to everyone here, or the held-out figures would flatter it.
    base = current if current and current.imported else None
    cases = cohort.teaching_cases(member, kind)
    examples = cohort.as_json(study, cases, current, folder, heartbeat)
    (folder / EXAMPLES).write_text(json.dumps(examples))
    answer = run_child(
        job.task,
        ASSESSMENTS[kind],
        EXAMPLES,
        folder,
        heartbeat,
        base=str(versions.file_of(base, kind, folder, heartbeat).path),
        current=str(versions.file_of(current, kind, folder, heartbeat).path),
        synthetic=study.is_demo,
    )
    found = {"figures": answer["figures"], "against": versions.name_of(current, kind)}
    with (
        versions.stored_version(member, Path(answer["path"]), heartbeat, **found) as version,
        jobs.finishing(job, {"version": str(version.id)}),
    ):
        fitted_on = list(study.participants.filter(id__in=answer["fitted_on"]))
        if any(person.withdrawn_at for person in fitted_on):
            raise InputError("withdrawn", "Someone withdrew in the meantime. Train again.")
        versions.save_new(version)
        version.fitted_on.set(fitted_on)
        version.cases.set(cases)
        log.append(
            Action.MODEL_TRAINED,
            version,
            None,
            study.id,
            wrote=[version],
            sha256=version.sha256,
            participants=len(fitted_on),
        )


def perform_trial(job: Job, folder: Path, heartbeat: Progress) -> None:
    version = job.study.model_versions.get(id=job.arguments["version"])
    kind = version.kind
    current = versions.in_use(job.study, kind)
    cases = cohort.teaching_cases(
        asker(job), kind, unknown_to=list(filter(None, [version, current]))
    )
    examples = cohort.as_json(job.study, cases, None, folder, heartbeat)
    (folder / EXAMPLES).write_text(json.dumps(examples))
    figures = run_child(
        job.task,
        version.assessment,
        EXAMPLES,
        folder,
        heartbeat,
        candidate=str(versions.file_of(version, kind, folder, heartbeat).path),
        current=str(versions.file_of(current, kind, folder, heartbeat).path),
    )
    with jobs.finishing(job):
        trial = version.trials.create(figures=figures, against=versions.name_of(current, kind))
        trial.cases.set(cases)
        log.append(
            Action.MODEL_TRIED, version, None, job.study_id, wrote=[trial], against=trial.against
        )
