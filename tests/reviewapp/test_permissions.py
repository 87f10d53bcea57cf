"""Every route, tried by everyone, against a table of who may."""

import pytest
from django.test import Client
from django.urls import reverse

from pipeline.annotations.marks import Mark
from reviewapp import urls
from reviewapp.annotations.revisions import revise
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.members import invite, set_roles
from reviewapp.studies.models import Study
from reviewapp.studies.setup import create_study
from tests.reviewapp.conftest import browser_of, make_user

C, E, A = "coordinator", "expert", "auditor"
WHO_MAY = {
    "study": ("get", {C, E, A}),
    "dashboard": ("get", {C, E, A}),
    "try_role": ("get", {C, E, A}),
    "settings": ("get", {C}),
    "members": ("get", {C}),
    "member": ("get", {C}),
    "revoke_invitation": ("post", {C}),
    "participants": ("get", {C}),
    "new_participant": ("get", {C}),
    "participant": ("get", {C}),
    "upload": ("get", {C}),
    "receive_file": ("put", {C}),
    "retry": ("post", {C}),
    "comparisons": ("get", {C}),
    "comparison": ("get", {C}),
    "recordings": ("get", {C, A}),
    "recording": ("get", {C, A}),
    "reveal": ("post", {C, A}),
    "player": ("get", {C, E}),
    "playback": ("get", {C, E}),
    "overlay": ("get", {C, E}),
    "correct": ("post", {E}),
    "correction": ("get", {E}),
    "frames": ("get", {C, E}),
    "queue": ("get", {E}),
    "next_case": ("get", {E}),
    "case": ("get", {E}),
    "skip": ("get", {E}),
    "lease": ("post", {E}),
    "pull": ("post", {C, E}),
    "annotate": ("post", {E}),
    "import_marks": ("post", {E}),
    "export_marks": ("get", {C, E, A}),
    "restore_marks": ("post", {E}),
    "sign_off": ("get", {E}),
    "more_spot_checks": ("post", {E}),
    "report": ("get", {C, E, A}),
    "log": ("get", {A}),
    "chain": ("get", {A}),
}
FOR_ANY_ACCOUNT = {"home", "load_demo", "new_study", "model_card"}
PUBLIC = {"first_account", "join"}  # accounts/test_routes.py has the table for /accounts/.
ROUTES = {route.name: route for route in urls.within_study}


def address(name, study, rows):
    ids = {key: rows[key].id for key in ROUTES[name].pattern.converters}
    return reverse(name, kwargs={"study_id": study.id, **ids})


@pytest.fixture
def rows(study, cast, make_case):
    case = make_case()
    record_verdict(case, cast.expert, "slow")
    invite(study, "new@example.org", [E], cast.founder.user)
    with log.writing():
        comparison = study.comparisons.create(kind="tapping", job=case.recording.analysis_job)
        log.append(Action.COMPARISON_ASKED, comparison, None, study.id, wrote=[comparison])
    return {
        "case_id": case,
        "recording_id": case.recording,
        "participant_id": case.recording.participant,
        "job_id": case.recording.analysis_job,
        "comparison_id": comparison,
        "revision_id": revise(case, cast.expert, [Mark(0, 1, "light")]),
        "member_id": cast.expert,
        "invitation_id": study.invitations.get(),
    }


@pytest.fixture
def other_study(app):
    return create_study(Study(name="Other"), make_user("outsider"))


def test_the_tables_cover_every_route():
    assert set(WHO_MAY) == set(ROUTES)
    outside = {route.name for route in urls.urlpatterns if hasattr(route, "name")}
    assert outside == FOR_ANY_ACCOUNT | PUBLIC


@pytest.mark.parametrize("name", WHO_MAY)
def test_a_route_admits_exactly_its_roles(name, study, cast, rows, other_study):
    method, admitted = WHO_MAY[name]
    path = address(name, study, rows)
    former = set_roles(study, make_user("former"), [C, E, A], None).user
    set_roles(study, former, [], None)
    entries = Entry.objects.count()

    for attempt in {method, "post"}:
        assert Client().generic(attempt, path).url.startswith(reverse("account_login"))
        for outsider in (other_study.members.get().user, former):
            assert browser_of(outsider).generic(attempt, path).status_code == 404
        for role in {C, E, A} - admitted:
            assert browser_of(getattr(cast, role).user).generic(attempt, path).status_code == 403
    assert Entry.objects.count() == entries

    for role in admitted:
        response = getattr(browser_of(getattr(cast, role).user), method)(path)
        assert response.status_code in (200, 302, 400, 405, 409)
        assert "no-store" in response["Cache-Control"]


def test_no_row_can_be_reached_through_another_study(rows, other_study):
    outsider = browser_of(other_study.members.get().user)
    for name, (method, _) in WHO_MAY.items():
        if ROUTES[name].pattern.converters:
            response = getattr(outsider, method)(address(name, other_study, rows))
            assert response.status_code == 404, name


def test_no_list_shows_another_studys_rows(rows, other_study):
    outsider = browser_of(other_study.members.get().user)
    private = ["Pilot", "Founder", "taps.json", "new@example.org", rows["case_id"].short_id]
    pages = ["recordings", "participants", "members", "queue", "sign_off", "dashboard", "log"]
    for path in ["/", *(address(name, other_study, rows) for name in pages)]:
        text = outsider.get(path).text
        assert [word for word in private if word in text] == []


@pytest.mark.parametrize("name", sorted(FOR_ANY_ACCOUNT))
def test_strangers_are_sent_to_sign_in(name, app, client):
    path = reverse(name, args=["tics"] if name == "model_card" else [])
    assert client.post(path).url.startswith(reverse("account_login"))
    assert client.get(path, headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_an_expert_cannot_open_or_watch_a_case_that_was_never_theirs(study, cast, make_case):
    case = make_case(confidence=0.99)
    rows = {"case_id": case, "recording_id": case.recording}
    for name in ("case", "player", "playback", "overlay"):
        assert browser_of(cast.expert.user).get(address(name, study, rows)).status_code == 404
