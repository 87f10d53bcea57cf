"""Every route, tried by everyone, against a table of who may."""

import pytest
from django.test import Client
from django.urls import reverse

from pipeline.annotations.marks import Mark
from reviewapp import urls
from reviewapp.accounts.tokens import create_token
from reviewapp.analysis.models import Job
from reviewapp.annotations.revisions import revise
from reviewapp.api import root
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.members import invite, set_roles
from reviewapp.studies.models import Study
from reviewapp.studies.participants import enrol
from reviewapp.studies.setup import create_study
from reviewapp.training import runs
from reviewapp.uploads.transfer import begin
from reviewapp.withdrawals.withdrawing import withdraw
from tests.reviewapp.conftest import browser_of, make_user
from tests.reviewapp.training.studies import add_version

C, E, A = "coordinator", "expert", "auditor"
WHO_MAY = {
    "study": ("get", {C, E, A}),
    "dashboard": ("get", {C, E, A}),
    "proof": ("get", {C, E, A}),
    "agreement": ("get", {C, E, A}),
    "accuracy_cases": ("get", {C, E, A}),
    "explorer": ("get", {C, E, A}),
    "apply_threshold": ("post", {C}),
    "try_role": ("get", {C, E, A}),
    "settings": ("get", {C}),
    "members": ("get", {C}),
    "member": ("get", {C}),
    "revoke_invitation": ("post", {C}),
    "participants": ("get", {C}),
    "new_participant": ("get", {C}),
    "participant": ("get", {C}),
    "upload": ("get", {C}),
    "record": ("get", {C}),
    "take_codes": ("get", {C}),
    "begin_take": ("post", {C}),
    "glance": ("get", {C}),
    "edit_participant": ("get", {C}),
    "withdraw": ("get", {C}),
    "withdrawal": ("get", {C, A}),
    "act_on_recordings": ("post", {C}),
    "exports": ("get", {C}),
    "export": ("get", {C}),
    "import": ("get", {C}),
    "import_template": ("get", {C}),
    "alike_files": ("post", {C}),
    "preview_import": ("post", {C}),
    "start_import": ("post", {C}),
    "retry": ("post", {C}),
    "models": ("get", {C, A}),
    "model_job": ("get", {C, A}),
    "model_version": ("get", {C, A}),
    "version_card": ("get", {C, E, A}),
    "start_model_job": ("post", {C}),
    "start_trial": ("post", {C}),
    "promote": ("post", {C}),
    "use_starter": ("post", {C}),
    "import_model": ("post", {C}),
    "download_model": ("get", {C}),
    "suggestions": ("get", {E}),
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
    "pull": ("post", {C}),
    "annotate": ("post", {E}),
    "import_marks": ("post", {E}),
    "export_marks": ("get", {C, E, A}),
    "restore_marks": ("post", {E}),
    "sign_off": ("get", {E}),
    "more_spot_checks": ("post", {E}),
    "pull_accepted": ("post", {E}),
    "report": ("get", {C, E, A}),
    "log": ("get", {A}),
    "verification": ("post", {A}),
    "checkpoint": ("get", {A}),
    "export_log": ("get", {A}),
    "trail": ("get", {A}),
    "reproduce": ("post", {A}),
}
FOR_ANY_ACCOUNT = {"home", "load_demo", "new_study", "model_card"}
PUBLIC = {
    "first_account",
    "join",
    "health",
    "metrics",
}  # accounts/test_routes.py has the table for /accounts/.
ROUTES = {route.name: route for route in urls.within_study}
WHO_MAY_CALL = {
    ("api:recordings", "GET"): {C, A},
    ("api:recording", "GET"): {C, A},
    ("api:playback", "GET"): {C, E},
    ("api:export", "GET"): {C},
    ("api:queue", "GET"): {E},
    ("api:case", "GET"): {E},
    ("api:verdicts", "POST"): {E},
    ("api:uploads", "OPTIONS"): {C},
    ("api:uploads", "POST"): {C},
    ("api:upload", "HEAD"): {C},
    ("api:upload", "PATCH"): {C},
    ("api:upload", "DELETE"): {C},
}
API_OUTSIDE_STUDIES = {"api:studies", "api:openapi-view", "api:openapi-json", "api:api-root"}
API_ROUTES = {f"api:{route.name}": route for route in root.urls[0]}


def address(name, study, rows):
    route = ROUTES.get(name) or API_ROUTES[name]
    known = rows | {"study_id": study}
    wanted = {"study_id", *route.pattern.converters}
    return reverse(name, kwargs={key: getattr(known[key], "id", known[key]) for key in wanted})


@pytest.fixture
def rows(study, cast, make_case):
    case = make_case()
    record_verdict(case, cast.expert, "slow")
    invite(study, "new@example.org", [E], cast.founder.user)
    with log.writing():
        comparison = study.comparisons.create(kind="tapping", job=case.recording.analysis_job)
        log.append(Action.COMPARISON_ASKED, comparison, None, study.id, wrote=[comparison])
    version = add_version(cast.coordinator)
    return {
        "case_id": case,
        "prediction_id": case.prediction,
        "recording_id": case.recording,
        "participant_id": case.recording.participant,
        "job_id": case.recording.analysis_job,
        "comparison_id": comparison,
        "version_id": version,
        "version_name": version.name,
        "model_job_id": runs.request(cast.coordinator, "voice", Job.Task.TRAINING),
        "revision_id": revise(case, cast.expert, [Mark(0, 1, "light")]),
        "member_id": cast.expert,
        "withdrawal_id": withdraw(enrol(study, "Gone", "", None), cast.founder.user, erase=False),
        "upload_id": begin(cast.coordinator, 9, {"filename": "a", "kind": "tapping", "code": "P"}),
        "name": "decisions.csv",
        "invitation_id": study.invitations.get(),
    }


@pytest.fixture
def other_study(app):
    return create_study(Study(name="Other"), make_user("outsider"))


def test_the_tables_cover_every_route():
    assert set(WHO_MAY) == set(ROUTES)
    outside = {route.name for route in urls.urlpatterns if hasattr(route, "name")}
    assert outside == FOR_ANY_ACCOUNT | PUBLIC
    assert set(API_ROUTES) == {name for name, _ in WHO_MAY_CALL} | API_OUTSIDE_STUDIES
    paths = root.api.get_openapi_schema()["paths"]
    assert sum(map(len, paths.values())) == len(WHO_MAY_CALL) + len(["api:studies"])


def test_each_call_admits_exactly_its_roles(study, cast, rows, other_study):
    outsider = other_study.members.get().user
    users = {role: getattr(cast, role).user for role in (C, E, A)} | {"outsider": outsider}
    tokens = {who: create_token(user, "Tests") for who, user in users.items()}
    for (name, method), admitted in WHO_MAY_CALL.items():

        def status(who, within=study, name=name, method=method):
            headers = {"Authorization": f"Bearer {tokens.get(who, who)}"} if who else {}
            path, body = address(name, within, rows), '{"label": "slow"}'
            return (
                Client()
                .generic(method, path, body, "application/json", headers=headers)
                .status_code
            )

        assert (status(None), status("a guess"), status("outsider")) == (401, 401, 404), name
        if set(API_ROUTES[name].pattern.converters) - {"study_id", "name"}:
            assert status("outsider", within=other_study) == 404, name
        assert {status(role) for role in {C, E, A} - admitted} <= {403}, name
        assert {status(role) for role in admitted} <= {200, 204, 412}, name


def test_a_session_needs_its_csrf_token_in_the_api_too(study, cast, rows):
    client = Client(enforce_csrf_checks=True)
    client.force_login(cast.coordinator.user)
    assert client.head(address("api:upload", study, rows)).status_code == 200
    assert client.delete(address("api:upload", study, rows)).status_code == 403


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
        if set(ROUTES[name].pattern.converters) - {"name"}:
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
