"""Markup, formulas and control characters, in every text field and at every address."""

import csv
import io
import re

import pytest

from pipeline.annotations.marks import Mark
from reviewapp.accounts.credentials import create_account
from reviewapp.accounts.models import User
from reviewapp.accounts.tokens import create_token
from reviewapp.annotations.revisions import revise
from reviewapp.review.verdicts import record_verdict
from reviewapp.signoff.signing import sign
from reviewapp.studies.models import Study
from reviewapp.studies.participants import save_participant
from reviewapp.studies.setup import change_settings, create_study
from reviewapp.uploads import transfer
from reviewapp.withdrawals.withdrawing import withdraw
from tests.reviewapp.conftest import browser_of, run_jobs
from tests.reviewapp.routes import addresses
from tests.reviewapp.stations import add_file, in_process
from tests.reviewapp.tapping import Tapping

HOSTILE = "=1</script><i x='\"&\x1b[2J\r\nSet-Cookie: a"
INLINE = re.compile(r"<script(?![^>]*(src=|/json))|<[^>]*\s(on\w+|style)=|(src|href)=\"https?://")


@pytest.fixture
def answers(app, monkeypatch):
    monkeypatch.setattr(Tapping, "score_titles", {"taps": "Tap count"})
    create_account(user := User(name=HOSTILE, email="founder@example.org"))
    create_token(user, HOSTILE)
    study = create_study(Study(name=HOSTILE), user)
    member = study.members.get()
    change_settings(study, user, HOSTILE, reading_mode="assisted")
    for take in (b"1", b"2"):
        script = b'{"label": "slow", "confidence": 0.6, "take": %b}' % take
        recording = add_file(
            study, script, HOSTILE, "tapping", HOSTILE, visit=HOSTILE, condition=HOSTILE
        )
    with in_process():
        run_jobs()
    case, participant = recording.case, recording.participant
    participant.matched_pair = HOSTILE
    save_participant(participant, user, HOSTILE)
    sign(member, [record_verdict(case, member, "slow", HOSTILE).id], "approval")
    transfer.begin(member, 9, {"filename": HOSTILE, "kind": "tapping", "code": "Unfinished"})
    known = {
        "study_id": study.id,
        "case_id": case.id,
        "recording_id": recording.id,
        "participant_id": participant.id,
        "member_id": member.id,
        "revision_id": revise(case, member, [Mark(0, 1, "light")]).id,
        "withdrawal_id": withdraw(participant, user, HOSTILE, erase=False).id,
    }
    client = browser_of(user)
    return [
        (name, client.get(address, query))
        for table, query in (("decisions.csv", {}), ("verdicts.csv", {"q": HOSTILE}))
        for name, address in addresses(**known, name=table)
    ]


def test_users_text_stays_text(answers):
    escaped = set()
    for name, response in answers:
        text, kind = response.getvalue().decode(errors="replace"), response.get("Content-Type", "")
        assert not any("<i" in value or "\x1b" in value for value in response.headers.values()), (
            name
        )
        assert "default-src 'self'" in response["Content-Security-Policy"], name
        if kind.startswith("text/html"):
            assert "<i " not in text, name
            assert not INLINE.search(text), name
            escaped |= {name} if "&lt;i x=" in text else set()
        elif kind.startswith("text/csv"):
            cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
            assert not any(cell.startswith("=") or "\x1b" in cell for cell in cells), name
    assert {"recordings", "participant", "case", "trail", "log", "withdrawal", "report"} < escaped

    page = next(response for name, response in answers if name == "participant")
    ((_, figure),) = page.context["trends"]
    assert "<i" not in str(figure)  # plotly would draw it.
