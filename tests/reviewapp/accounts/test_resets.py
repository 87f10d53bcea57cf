import re
from datetime import datetime, timedelta

import pytest
from django.test import Client
from django.urls import reverse

from benchmarks.servers import wait_for
from reviewapp.accounts.resets import LinkSigner
from reviewapp.accounts.tokens import create_token, user_of
from tests.reviewapp.accounts.steps import (
    SENDER,
    account_command,
    is_in,
    logged,
    sign_in,
    turn_on_totp,
)
from tests.reviewapp.conftest import make_user

NEW = {"password": "quite other words", "password_again": "quite other words"}


def link_in(text):
    return re.search(r"https?://\S+", text)[0]


def ask(email, **headers):
    return Client(headers=headers).post(reverse("forgot_password"), {"email": email}, follow=True)


def test_a_mailed_link_works_once_and_ends_sessions_and_tokens(owner, settings, mailoutbox, client):
    settings.MAIL_SENDER, settings.SITE_URL = SENDER, "https://motorlens.example.org"
    settings.ALLOWED_HOSTS = ["testserver", "localhost"]
    session, token = sign_in(owner), create_token(owner, "export")
    for email in ("unknown@example.org", "Owner@example.org"):
        assert "If that address has an account" in ask(email, host="localhost:9").text
    (mail,) = wait_for(lambda: mailoutbox)
    assert mail.to == [owner.email]
    link = link_in(mail.body)
    assert link.startswith("https://motorlens.example.org/accounts/reset/")

    assert "too short" in client.post(link, NEW | {"password": "short"}).text
    assert "is changed" in client.post(link, NEW, follow=True).text
    assert client.get(link).status_code == 404
    assert (is_in(client), is_in(session), user_of(token)) == (False, False, None)
    assert is_in(sign_in(owner, NEW["password"]))
    assert logged("reset_link_made", "given_by") == ["email"]


def test_asking_is_throttled(app, settings):
    settings.MAIL_SENDER = SENDER
    assert [ask("someone@example.org").status_code for _ in range(4)] == [200, 200, 200, 429]


def test_with_no_mail_server_the_link_comes_from_a_command(owner, mailoutbox, client):
    turn_on_totp(sign_in(owner))
    assert "account reset-link" in ask(owner.email).text
    assert mailoutbox == []
    client.post(link_in(account_command("reset-link", owner.email)), NEW)
    form = {"login": owner.email, "password": NEW["password"]}
    assert client.post(reverse("account_login"), form).url == reverse("mfa_authenticate")


@pytest.mark.parametrize("end", ["expired", "deactivated and back", "another account"])
def test_a_link_that_has_ended_changes_nothing(end, owner, client, monkeypatch):
    link = link_in(account_command("reset-link", owner.email))
    if end == "expired":
        later = datetime.now() + timedelta(minutes=61)  # noqa: DTZ005
        monkeypatch.setattr(LinkSigner, "_now", lambda self: later)
    elif end == "another account":
        link = link.replace(str(owner.id), str(make_user("other").id))
    else:
        account_command("deactivate", owner.email)
        account_command("reactivate", owner.email)
    assert client.post(link, NEW).status_code == 404
    assert is_in(sign_in(owner))
