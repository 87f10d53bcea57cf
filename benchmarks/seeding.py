"""A synthetic study of any size, with a log that verifies. It runs inside a site, on SQLite.

One case goes through the real code. The others are copies of its rows, with other ids and answers.
"""

import hashlib
import json
import random
from collections.abc import Iterator
from datetime import timedelta
from itertools import count, islice
from threading import Event
from typing import Any
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.measurements import simulate_measurement
from pipeline.synthetic.recordings import render_tics
from reviewapp.accounts.credentials import create_account
from reviewapp.accounts.models import User
from reviewapp.analysis import ingest, jobs, work
from reviewapp.analysis.files import scratch_folder
from reviewapp.analysis.models import Job, Measurement, Playback, Prediction, Recording
from reviewapp.assessments.tics import Tics
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.chain import Content, Link
from reviewapp.audit.models import Entry
from reviewapp.audit.seals import seals_of
from reviewapp.operations.statistics import keep_statistics
from reviewapp.review.models import Case, Routing, Sighting, Verdict
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import Member, Participant

EXPERTS, VISITS, BATCH, DAYS = 20, 4, 400, 730
LABELS = ("tourette", "control")
ACTIONS: dict[type[Model], Action] = {
    Participant: Action.PARTICIPANT_ADDED,
    Recording: Action.UPLOADED,
    Playback: Action.PLAYBACK_MADE,
    Measurement: Action.ANALYSED,
    Prediction: Action.ANALYSED,
    Case: Action.ROUTED,
    Routing: Action.ROUTED,
    Sighting: Action.SEEN,
    Verdict: Action.VERDICT_GIVEN,
}

COPIED: list[type[Model]] = [*ACTIONS, Job]

Rows = Iterator[tuple[type[Model], dict[str, Any]]]


def seed(recordings: int, entries: int) -> None:
    founder = Member.objects.get()
    experts = []
    for number in range(EXPERTS):
        create_account(user := User(name=f"Expert {number}", email=f"{number}@example.org"))
        experts.append(set_roles(founder.study, user, ["expert"], founder.user).user_id.hex)
    _first_case(founder)
    copier = _Copier(founder, entries / recordings)
    rng = random.Random(0)
    for start in range(0, recordings, BATCH):
        numbers = range(start, min(start + BATCH, recordings))
        when = timezone.now() - timedelta(days=DAYS * (1 - start / recordings))
        with transaction.atomic():
            copier.add(_copies(numbers, experts, copier.evidence, rng), when, numbers.stop)
    keep_statistics()


def _first_case(founder: Member) -> None:
    with scratch_folder() as folder:
        render_tics(folder / "face.mp4", "control", seed=1, duration_s=2)
        arrival = ingest.Arrival(folder / "face.mp4", "synthetic.mp4")
        ingest.add_recording(founder.study, arrival, ingest.Details("tics", "First"), founder.user)
    for lane in jobs.LANES:
        work.drain(lane, Event())
    record_verdict(Case.objects.get(), founder, "control")


def _copies(numbers: range, experts: list[str], evidence: str, rng: random.Random) -> Rows:
    def new_id() -> str:
        return UUID(int=rng.getrandbits(128), version=4).hex

    for number in numbers:
        if number % VISITS == 0:
            person, truth, code = new_id(), rng.choice(LABELS), f"SYN-{number // VISITS:05}"
            known = {"age": rng.randrange(8, 70), "sex": rng.choice(["female", "male"])}
            known["reference"] = truth if rng.random() < 0.5 else ""
            yield Participant, {"id": person, "code": code, "key": code.lower(), **known}
        recording, measurement, prediction, case, routing, verdict = (new_id() for _ in range(6))
        (settings.MEDIA_ROOT / recording).write_text(recording)
        file = {"file": recording, "file_name": f"synthetic-{number}.mp4", "size_bytes": number}
        file["sha256"] = file["fingerprint"] = hashlib.sha256(recording.encode()).hexdigest()
        yield Recording, {"id": recording, "participant_id": person, **file}
        of_recording = {"recording_id": recording}
        for task in (Job.Task.ANALYSIS, Job.Task.PLAYBACK):
            yield Job, {"id": new_id(), "task": task.value, **of_recording}
        yield Playback, {"id": new_id(), **of_recording}
        yield Measurement, {"id": measurement, **of_recording}

        confidence, draw = 1 - 0.5 * rng.random() ** 4, rng.random()
        label, other = sorted(
            LABELS, key=lambda each: each != truth, reverse=rng.random() > confidence
        )
        chances = json.dumps({label: confidence, other: 1 - confidence})
        said = {"label": label, "confidence": confidence, "probabilities": chances, "quality": "[]"}
        said |= {"evidence": evidence, "duration_s": 150}
        yield Prediction, {"id": prediction, "measurement_id": measurement, **said}

        reason = (
            "low_confidence" if confidence < 0.9 else "spot_check" if draw < 0.1 else "accepted"
        )
        is_read = reason != "accepted" and rng.random() < 0.8
        state = "reviewed" if is_read else "accepted" if reason == "accepted" else "waiting"
        routed = {"prediction_id": prediction, "reason": reason}
        yield (
            Case,
            {
                **{"id": case, "participant_id": person, "draw": draw, "state": state, **routed},
                **{"predicted": label, "confidence": confidence, **of_recording},
                "risk": confidence if label == "tourette" else 1 - confidence,
                **{"verdict_id": verdict if is_read else None, "reads_wanted": int(is_read)},
                **{"answer": truth * is_read, "mode": "measurements" * is_read},
            },
        )
        yield Routing, {"id": routing, "case_id": case, **routed}
        if is_read:
            expert, read = rng.choice(experts), {"case_id": case, "mode": "measurements"}
            yield Sighting, {"id": new_id(), "user_id": expert, **read}
            read |= {"routing_id": routing, "shown_prediction_id": prediction, "label": truth}
            yield Verdict, {"id": verdict, "expert_id": expert, "spent_s": 60 * draw, **read}


class _Copier:
    def __init__(self, founder: Member, entries_each: float) -> None:
        self.founder, self.entries_each, self.head = founder, entries_each, log.head()
        self.first: dict[type[Model], dict[str, Any]] = {}
        with connection.cursor() as cursor:
            for model in COPIED:
                cursor.execute(f"SELECT * FROM {model._meta.db_table} LIMIT 1")
                names = [column[0] for column in cursor.description]
                self.first[model] = dict(zip(names, cursor.fetchone(), strict=True))
        rng = np.random.default_rng(0)
        simulated = simulate_measurement(
            Behaviour.draw(Habits.draw("tourette", rng), 150, rng), rng
        )
        self.evidence = json.dumps(Tics().model.assess(simulated).evidence)

    def add(self, rows: Rows, when: Any, recordings_so_far: int) -> None:
        by_model: dict[Any, list[dict[str, Any]]] = {model: [] for model in self.first}
        moments = (when + timedelta(microseconds=n) for n in count(1))
        for model, own in rows:
            stamp = connection.ops.adapt_datetimefield_value(next(moments))
            by_model[model].append(self.first[model] | own | {"created_at": stamp})
        for model, made in by_model.items():
            _insert(model, made)

        entries = []
        for model, action in ACTIONS.items():
            sealed = dict(
                seals_of(model._default_manager.filter(id__in=[r["id"] for r in by_model[model]]))
            )
            for row in by_model[model]:
                key = f"{model._meta.label_lower}:{row['id']}"
                kind: Any = Case if "case_id" in row else model
                subject = kind._meta.label_lower, row.get("case_id", row["id"])
                entries.append(self._entry(action, *subject, f"{key}={sealed[key]}", when))
        viewed = (row["id"] for _ in count() for row in by_model[Recording])
        lacking = round(self.entries_each * recordings_so_far) - self.head.number
        for recording in islice(viewed, max(lacking, 0)):
            entries.append(self._entry(Action.VIEWED, "analysis.recording", recording, "", when))
        _insert(Entry, entries)

    def _entry(
        self, action: Action, kind: str, subject: str, seals: str, when: Any
    ) -> dict[str, Any]:
        actor, study = self.founder.user_id.hex, self.founder.study_id.hex
        time = when.isoformat(timespec="microseconds")
        content = Content(time, actor, action.value, kind, subject, "{}", seals)
        link = Link(self.head.number + 1, study, content.digest, self.head.hash, "", content)
        self.head = self.head._replace(number=link.number, hash=link.due_hash)
        return {
            **{"number": link.number, "time": time[:26].replace("T", " "), "study_id": study},
            **{"actor_id": actor, "action": action.value, "details": "{}", "seals": seals},
            **{"subject_type": kind, "subject_id": subject},
            **{"previous_hash": link.previous_hash, "hash": self.head.hash},
        }


def _insert(model: type[Model], rows: list[dict[str, Any]]) -> None:
    for first in rows[:1]:
        names, places = ", ".join(f'"{name}"' for name in first), ", ".join("?" * len(first))
        statement = f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({places})"
        connection.connection.executemany(statement, [list(row.values()) for row in rows])
