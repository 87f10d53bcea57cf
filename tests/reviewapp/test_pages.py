import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.models import Study
from reviewapp.studies.setup import create_study
from tests.reviewapp.conftest import browser_of, upload, url

LISTS = ["recordings", "participants", "queue", "sign_off", "dashboard", "members", "log"]


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)


def test_query_counts_do_not_grow_with_the_study(study, cast, make_case):
    founder = browser_of(cast.founder.user)

    def grow():
        record_verdict(make_case(reference="slow"), cast.founder, "slow", "A note")
        make_case(confidence=0.99)
        make_case()
        upload(study)

    def queries(name):
        founder.get(url(name, study))  # The first look also records what was seen.
        with CaptureQueriesContext(connection) as captured:
            founder.get(url(name, study))
        return len(captured)

    grow()
    few = {name: queries(name) for name in LISTS}
    for _ in range(3):
        grow()
    assert all(queries(name) <= few[name] for name in LISTS)


def test_the_first_page_counts_each_studys_cases(study, cast, make_case):
    create_study(Study(name="Empty"), cast.founder.user)
    for confidence in (0.6, 0.6, 0.99):
        make_case(confidence=confidence)
    members = browser_of(cast.founder.user).get(reverse("home")).context["memberships"]
    counts = [(member.study.name, member.cases, member.waiting) for member in members]
    assert counts == [("Empty", 0, 0), (study.name, 3, 2)]


def test_participants_are_added_and_edited_but_share_no_code(study, cast):
    coordinator = browser_of(cast.coordinator.user)
    coordinator.post(url("new_participant", study), {"code": "A1", "age": "34"})
    assert "already has" in coordinator.post(url("new_participant", study), {"code": "a1"}).text
    page = url("edit_participant", study, study.participants.get())
    coordinator.post(page, {"code": "A1", "reference": "slow"})
    assert study.participants.get().reference == "slow"


@pytest.mark.parametrize("threshold", ["90", "0.4", "nan", ""])
def test_an_impossible_threshold_is_refused(threshold, study, cast):
    form = {
        "name": "Pilot",
        "spot_check_percent": "25",
        "reading_mode": "blind",
        "reads_per_case": 2,
        "on_withdrawal": "keep",
    }
    coordinator = browser_of(cast.coordinator.user)
    refused = coordinator.post(url("settings", study), form | {"threshold": threshold})
    assert list(refused.context["form"].errors) == ["threshold"]
    coordinator.post(url("settings", study), form | {"threshold": "0.95"})
    study.refresh_from_db()
    assert (study.threshold, study.spot_check_rate, study.reading_mode) == (0.95, 0.25, "blind")


def test_the_model_card_is_a_page(cast):
    expert = browser_of(cast.expert.user)
    assert "<h1>" in expert.get(reverse("model_card", args=["tics"])).text
    assert expert.get(reverse("model_card", args=["juggling"])).status_code == 404
