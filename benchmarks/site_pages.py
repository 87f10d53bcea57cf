"""What `site_speed` needs from inside the site: sessions, and an address for every page."""

import json

from django.conf import settings
from django.test import Client

from reviewapp.accounts.tokens import create_token
from reviewapp.audit import log
from reviewapp.review.models import Case
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import Member
from reviewapp.studies.setup import change_settings


def describe() -> None:
    founder, *experts = Member.objects.order_by("created_at")
    study = founder.study
    change_settings(study, founder.user, reading_mode="measurements")
    set_roles(study, founder.user, ["coordinator", "auditor"], founder.user)
    read = Case.objects.filter(verdict__expert=experts[0].user).order_by("id")[0]
    waiting = study.cases.filter(state=Case.State.WAITING).order_by("-id")[0]
    recording = f"recordings/{read.recording_id}"
    pages = {
        0: [
            *("/", "recordings/", "recordings/?page=1500", "recordings/?q=syn-00042"),
            *(
                f"recordings/?state={state}"
                for state in ("waiting", "accepted", "failed", "signed", "refilm")
            ),
            *(f"recordings/?sort={key}" for key in ("participant", "-confidence", "-date")),
            *(
                f"{recording}/",
                f"{recording}/playback/",
                f"{recording}/overlay/",
                f"{recording}/frames/",
            ),
            *(
                "recordings/upload/",
                "recordings/import/",
                "recordings/record/",
                "recordings/export/",
            ),
            *("participants/", "participants/?q=00042", f"participants/{read.participant_id}/"),
            *("members/", "settings/", "models/", "comparisons/", f"reports/{read.id}/"),
            *("dashboard/", "dashboard/proof/", "dashboard/agreement/", "dashboard/thresholds/"),
            *("dashboard/cases/", "log/", f"log/?before={log.head().number // 2}"),
            *("log/?q=verdicts+last+month", "log/?q=syn-00042", "log/?q=exports+by+founder"),
            *(f"log/cases/{read.id}/", "/health/", "/metrics/", "/api/studies"),
            *(f"api:{path}" for path in ("recordings", "recordings?state=waiting", recording)),
        ],
        1: [
            *("queue/", "queue/next/", f"queue/{waiting.id}/", f"queue/{read.id}/", "sign-off/"),
            *("queue/suggestions/", "dashboard/", "api:queue", f"api:cases/{waiting.id}"),
        ],
    }
    sessions = []
    for member in (founder, *experts):
        client = Client()
        client.force_login(member.user)
        sessions.append(client.cookies[settings.SESSION_COOKIE_NAME].value)
    token = create_token(founder.user, "Script")
    print(
        json.dumps({"study": str(study.id), "token": token, "sessions": sessions, "pages": pages})
    )
