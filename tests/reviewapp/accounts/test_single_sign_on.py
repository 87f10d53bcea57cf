import pytest
import requests
from django.test import Client
from django.urls import reverse

from reviewapp import environment
from reviewapp.accounts.models import User
from tests.reviewapp.accounts.provider import Provider
from tests.reviewapp.accounts.steps import (
    account_command,
    actors,
    code_of,
    give_code,
    is_in,
    logged,
    sign_in,
    turn_on_totp,
)
from tests.reviewapp.conftest import make_user


@pytest.fixture
def provider(owner, settings, monkeypatch):
    with Provider() as provider:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        apps = environment.identity_providers()
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": apps}}
        provider.claims = {"sub": "17", "email": "Owner@example.org", "email_verified": True}
        yield provider


def way_back(browser, **query):
    to_provider = browser.get(reverse("openid_connect_login"), query).url
    return requests.get(to_provider, allow_redirects=False).headers["Location"]


def through_provider(**query):
    browser = Client()
    return browser, browser.get(way_back(browser, **query), follow=True).text


@pytest.fixture
def connected(provider, owner):
    sign_in(owner, browser=through_provider()[0])
    return owner


def test_the_password_is_needed_once_and_still_works_afterwards(provider, owner, client):
    assert "Sign in with your organisation" in client.get(reverse("account_login")).text
    browser, page = through_provider()
    assert "password this once" in page
    assert not is_in(browser)
    sign_in(owner, browser=browser)
    assert "Your first token" in through_provider(next=reverse("tokens"))[1]
    assert is_in(sign_in(owner))
    assert logged("signed_in", "methods") == [["password"], ["single sign-on"], ["password"]]
    assert actors("provider_connected") == [owner]


def test_another_accounts_password_connects_nothing(provider):
    sign_in(make_user("other"), browser=through_provider()[0])
    assert not is_in(through_provider()[0])
    assert actors("provider_connected") == []


@pytest.mark.parametrize(
    ("claims", "refusal"),
    [
        ({"email_verified": False}, "has not verified"),
        ({"email_verified": None}, "has not verified"),
        ({"sub": "18", "email": "stranger@example.org"}, "No account here"),
        ({"email": "other@example.org"}, "No account here"),
        ({"sub": "18"}, "password this once"),
        ({"aud": "another application"}, "did not finish"),
    ],
)
def test_nobody_else_gets_in(claims, refusal, provider, connected):
    make_user("other")
    provider.claims |= claims
    browser, page = through_provider()
    assert refusal in page
    assert not is_in(browser)
    assert User.objects.count() == 2


def test_an_answer_meant_for_another_browser_is_refused(connected, client):
    assert "did not finish" in client.get(way_back(Client()), follow=True).text
    assert not is_in(client)


def test_totp_and_deactivation_hold_here_too(connected, settings):
    settings.TOTP_REQUIRED = True
    browser, page = through_provider()
    assert "Set up two-step" in page
    key, _ = turn_on_totp(browser)
    browser, page = through_provider()
    assert not is_in(browser)
    give_code(browser, code_of(key))
    assert is_in(browser)
    account_command("deactivate", connected.email)
    assert "account is closed" in through_provider()[1]


def test_a_provider_that_is_down_is_named(provider, client):
    provider.server_close()
    assert "did not finish" in client.get(reverse("openid_connect_login"), follow=True).text
