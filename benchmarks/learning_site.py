"""The learning benchmarks' work, inside an installation of its own. Each function prints JSON."""

import json
import shutil
import time
from pathlib import Path
from threading import Event
from zipfile import ZipFile

import numpy as np
from django.core.management import call_command

from models.tics.model import LABELS
from pipeline import archive
from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.measurements import simulate_measurement
from pipeline.synthetic.recordings import render_behaviour
from pipeline.synthetic.repertoire import FAINT_TICS
from reviewapp.accounts.models import User
from reviewapp.analysis import isolation, jobs, work
from reviewapp.analysis.child import prediction_fields
from reviewapp.analysis.digests import sha256_of
from reviewapp.analysis.files import scratch_folder, storing
from reviewapp.analysis.ingest import Arrival, Details, add_recording
from reviewapp.analysis.models import Job
from reviewapp.annotations.revisions import revise
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.review.models import Case
from reviewapp.studies.models import Member, Participant, ReadingMode, Study
from reviewapp.studies.participants import enrol, save_participant
from reviewapp.studies.setup import create_study
from reviewapp.training import runs, versions
from reviewapp.training.models import ModelVersion

TICS = ASSESSMENTS["tics"]
SEED = 2027


def lift(people: int, duration_s: int, shuffles: int) -> None:
    """Videos are uploaded, analysed and marked with their true tics, and the model retrained."""
    (member,) = _founders("Rendered")
    for number in range(people):
        rng, label = np.random.default_rng([SEED, number]), LABELS[number % 2]
        behaviour = Behaviour.draw(Habits.draw(label, rng, FAINT_TICS), duration_s, rng)
        with scratch_folder() as folder:
            render_behaviour(folder / "face.mp4", behaviour)
            arrival = Arrival(folder / "face.mp4", "face.mp4")
            recording = add_recording(
                member.study, arrival, Details("tics", f"P{number}", label), None
            )
        work.drain("analysis", Event())
        revise(Case.objects.get(recording=recording), member, behaviour.marks)
    figures = _train(member).figures

    shuffled, rng = [], np.random.default_rng(SEED)
    everyone = list(member.study.participants.order_by("code"))
    for _ in range(shuffles):
        labels = rng.permutation([person.reference for person in everyone]).tolist()
        for person, label in zip(everyone, labels, strict=True):
            person.reference = label
            save_participant(person, member.user, "Shuffled")
        shuffled.append(_train(member).figures["diagnosis"]["everyone"]["balanced_accuracy"])
    print(json.dumps(figures | {"shuffled": shuffled}))


def speed(recordings: int, people: int, duration_s: int) -> None:
    """Rescoring is timed in a second study, where every case is also routed again."""
    here, elsewhere = _founders("Training", "Rescoring")
    for number in range(recordings):
        rng, person = np.random.default_rng([SEED, number]), number % people
        behaviour = Behaviour.draw(Habits.draw(LABELS[person % 2], rng), duration_s, rng)
        with scratch_folder() as folder:
            with ZipFile(folder / "stored.zip", "w") as file:
                archive.add(file, simulate_measurement(behaviour, rng))
            _add_measured(elsewhere.study, person, folder / "stored.zip")
            revise(_add_measured(here.study, person, folder / "stored.zip"), here, behaviour.marks)

    training_s = _timed(here, Job.Task.TRAINING)
    with scratch_folder() as folder:
        copy = Path(shutil.copy(here.study.model_versions.get().file.path, folder))
        versions.promote(elsewhere, "tics", version := versions.import_version(elsewhere, copy))
    rescoring_s = _timed(elsewhere, Job.Task.RESCORING)
    assert elsewhere.study.cases.filter(model_version=version.name).count() == recordings
    print(json.dumps({"training_s": training_s, "rescoring_s": rescoring_s}))


def _founders(*names: str) -> list[Member]:
    call_command("migrate", verbosity=0)
    user = User.objects.create(name="Benchmark", email="benchmark@example.org")
    studies = (Study(name=name, reading_mode=ReadingMode.ASSISTED) for name in names)
    return [create_study(study, user).members.get() for study in studies]


@log.writing()
def _add_measured(study: Study, person: int, measurement: Path) -> Case:
    participant: Participant = enrol(study, f"P{person}", LABELS[person % 2], None)
    participant.matched_pair = str(person // 2)
    save_participant(participant, None)
    recording = study.recordings.create(participant=participant, kind="tics", size_bytes=0)
    fields = prediction_fields(TICS, measurement, TICS.starter.file)
    copy = Path(shutil.copy(measurement, measurement.with_name("copy.zip")))
    with storing(copy, "measurement", recording.id) as stored:
        sha256 = sha256_of(measurement)
        return work.record_analysis(recording, stored, sha256, TICS.pipeline_version, fields)


def _train(member: Member) -> ModelVersion:
    job = _perform(member, Job.Task.TRAINING)
    return member.study.model_versions.get(id=job.result["version"])


def _timed(member: Member, task: Job.Task) -> float:
    """From the request to the end of the job, with a child process that has yet to start."""
    isolation.retire_child()
    started = time.perf_counter()
    _perform(member, task)
    return time.perf_counter() - started


def _perform(member: Member, task: Job.Task) -> Job:
    job = runs.request(member, "tics", task)
    work.drain(jobs.lane_of(task), Event())
    job.refresh_from_db()
    assert job.state == Job.State.DONE, job.error_message
    return job
