"""A real installation with experts and analysed cases, for browsers to work in."""

import json
from pathlib import Path
from threading import Event
from unittest.mock import patch

import numpy as np
from django.conf import settings
from django.core.management import call_command
from django.test import Client

from pipeline.synthetic.portrait import Portrait
from pipeline.synthetic.repertoire import peak
from reviewapp.accounts.credentials import create_account
from reviewapp.accounts.models import User
from reviewapp.analysis import child, ingest, isolation, jobs, work
from reviewapp.analysis.files import scratch_folder
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import Study
from reviewapp.studies.setup import create_study

PASSWORD = "a long pass phrase"


def in_process():
    """Spares the cost of a child process."""
    return patch.object(
        isolation,
        "_ask",
        lambda request, heartbeat: child.answer(json.loads(json.dumps(request)), heartbeat),
    )


def add_file(study, content, file_name, *details, **more):
    with scratch_folder() as folder:
        path = ingest.scratch_path(folder, file_name)
        path.write_bytes(content)
        said = ingest.Details(*details, **more)
        return ingest.add_recording(study, ingest.Arrival(path, file_name), said, None)


def two_people(controls):
    """Pictures of someone large who sits still, and on the right someone whom the controls move."""
    still = Portrait((360, 360)).draw(peak({}))
    for face in map(Portrait((280, 280)).draw, controls):
        yield np.hstack([still, np.pad(face[:, ::-1], ((80, 0), (0, 0), (0, 0)))])


def furnish(studies):
    """Run inside the site. Prints each study's cases, and a session for each of two users."""
    call_command("migrate", verbosity=0)
    founder, expert = (User(name=name, email=f"{name}@example.org") for name in ("one", "two"))
    expert.set_password(PASSWORD)
    founder.password = expert.password
    answer = {"sessions": [], "studies": {}}
    for user in (founder, expert):
        create_account(user)
        client = Client()
        client.force_login(user)
        answer["sessions"].append(client.cookies[settings.SESSION_COOKIE_NAME].value)
    for name, files in studies.items():
        study = create_study(Study(name=name, spot_check_rate=1), founder)
        set_roles(study, expert, ["expert"], founder)
        recordings = [_add(study, kind, Path(path)) for kind, path in files]
        with in_process():
            for lane in jobs.LANES:
                work.drain(lane, Event())
        cases = [str(study.cases.get(recording=each).id) for each in recordings]
        answer["studies"][name] = {"path": f"studies/{study.id}/", "cases": cases}
    print(json.dumps(answer))


def _add(study, kind, path):
    return add_file(study, path.read_bytes(), path.name, kind, "P1")
