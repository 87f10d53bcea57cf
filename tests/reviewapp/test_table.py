"""The table that follows the log must always be the one that a fresh reading gives."""

import random

import numpy as np
import pytest
from django.db import transaction

from reviewapp.accuracy.table import _Source
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import mirror
from reviewapp.review import routing
from reviewapp.review.blinding import open_to
from reviewapp.review.verdicts import record_verdict
from reviewapp.signoff import signing
from reviewapp.studies.participants import save_participant
from reviewapp.studies.setup import change_settings
from reviewapp.withdrawals import erasure
from reviewapp.withdrawals.withdrawing import withdraw
from tests.reviewapp.conftest import run_jobs


def spelled(source):
    """Without the numbers of people and versions, which depend on the order of reading."""
    columns, versions = source.read()
    person = columns.pop("person")
    columns["version"] = np.array(versions)[columns["version"]] if versions else []
    return columns | {"same_person": person[:, None] == person}


@pytest.mark.parametrize(("seed", "most_changes"), [(0, 5000), (1, 5000), (2, 3)])
def test_it_follows_every_kind_of_change(seed, most_changes, study, cast, make_case, monkeypatch):
    monkeypatch.setattr(mirror, "MOST_CHANGES", most_changes)
    monkeypatch.setattr(erasure, "_compact", lambda: None)  # No VACUUM in the test's transaction.
    rng, founder = random.Random(seed), cast.founder.user
    present = study.participants.filter(withdrawn_at=None).order_by("created_at")

    def add():
        code = rng.choice([None, *present.values_list("code", flat=True)[:1]])
        make_case(code=code, confidence=rng.choice([0.6, 0.99]), draw=rng.random())

    def describe():
        person = rng.choice(present.all())
        person.age, person.reference = rng.randrange(90), rng.choice(["slow", "other"])
        save_participant(person, founder)

    def read():
        if case := open_to(cast.expert).order_by("created_at").first():
            record_verdict(case, cast.expert, "steady")

    def sign():
        if grounds := list(signing.reviewed_by(cast.expert).values_list("verdict", flat=True)):
            signing.sign(cast.expert, grounds, "approval")

    def erase():
        withdraw(present.last(), founder, erase=True)
        kept.read()
        run_jobs()

    def roll_back():
        with transaction.atomic():
            describe()
            kept.read()
            transaction.set_rollback(True)

    changes = [
        *(add, add, describe, read, read, sign, erase, roll_back),
        lambda: routing.draw_spot_checks(study.cases.filter(state="accepted"), 1, founder),
        lambda: change_settings(study, founder, spot_check_rate=rng.randrange(1, 50) / 100),
        lambda: withdraw(present.last(), founder, erase=False),
    ]
    kept = _Source(study, ASSESSMENTS["tapping"])
    kept.read()
    for change in [make_case] * 4 + [add] * 6 + rng.sample(changes * 2, 2 * len(changes)):
        change()
        np.testing.assert_equal(spelled(kept), spelled(_Source(study, ASSESSMENTS["tapping"])))
