import pytest
from django.apps import apps
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import JsonResponse
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import path, reverse

from reviewapp import urls
from tests.reviewapp.accounts.steps import actors, is_in, let_pass, logged, sign_in, turn_on_totp
from tests.reviewapp.conftest import PASSWORD

POLLS = [{"HX-Request": "true"}, {"Sec-Fetch-Dest": "empty"}]


@login_not_required
def who(request):
    return JsonResponse({"signed_in": request.user.is_authenticated})


urlpatterns = [path("api/who/", who), *urls.urlpatterns]


def test_sign_ins_failures_and_sign_outs_are_logged_without_what_was_typed(owner, client):
    client.post(reverse("account_login"), {"login": "mistyped@example.org", "password": "slip-1"})
    sign_in(owner, "slip-2")
    sign_in(owner).post(reverse("account_logout"))
    assert logged("sign_in_failed", "cause") == ["unknown address", "wrong password"]
    assert logged("signed_in", "methods") == [["password"]]
    assert actors("signed_out") == [owner]
    stored = str([list(model._base_manager.values()) for model in apps.get_models()])
    assert [typed for typed in ("mistyped", "slip-", PASSWORD) if typed in stored] == []


@pytest.mark.parametrize("headers", POLLS)
def test_polling_neither_writes_nor_keeps_a_session_alive(headers, owner):
    browser = sign_in(owner)
    let_pass(browser, minutes=29)
    with CaptureQueriesContext(connection) as queries:
        assert browser.get(reverse("home"), headers=headers).status_code == 200
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    let_pass(browser, minutes=2)
    assert "without activity" in browser.get(reverse("home"), follow=True).text
    assert logged("signed_out", "cause") == ["idle"]


@pytest.mark.parametrize(
    ("method", "destination"),
    [("GET", "document"), ("GET", "video"), ("POST", "empty"), ("PATCH", "empty")],
)
def test_work_keeps_a_session_alive(method, destination, owner):
    browser = sign_in(owner)
    let_pass(browser, minutes=29)
    browser.generic(method, reverse("time_left"), headers={"Sec-Fetch-Dest": destination})
    let_pass(browser, minutes=29)
    assert is_in(browser)


@pytest.mark.urls(__name__)
def test_the_rules_hold_for_a_session_on_a_view_that_checks_for_itself(owner, settings):
    browser = sign_in(owner)
    settings.TOTP_REQUIRED = True
    assert browser.get("/api/who/").status_code == 403
    turn_on_totp(browser)
    assert browser.get("/api/who/").json() == {"signed_in": True}
    let_pass(browser, minutes=31)
    assert browser.get("/api/who/").json() == {"signed_in": False}


def test_behind_a_proxy_the_throttle_counts_the_real_client(owner, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1

    def guess(number, client_address):
        browser = Client(headers={"X-Forwarded-For": f"198.51.100.{number}, {client_address}"})
        form = {"login": f"{number}@example.org", "password": "a guess"}
        return browser.post(reverse("account_login"), form).text

    assert ["Too many" in guess(number, "192.0.2.1") for number in range(11)].index(True) == 10
    assert "not correct" in guess(11, "192.0.2.2")
