from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from reviewapp.accounts.credentials import first_account_token
from reviewapp.accounts.management.commands import changepassword
from reviewapp.accounts.models import User
from reviewapp.analysis.demo import load_demo
from reviewapp.audit.models import Entry
from reviewapp.studies.members import invite, set_roles
from tests.reviewapp.conftest import PASSWORD, browser_of, make_user, url

ACCOUNT = {
    "name": "Newcomer",
    "email": "New@Example.org",
    "password": PASSWORD,
    "password_again": PASSWORD,
}


def sign_in(email, password=PASSWORD):
    return Client().post(reverse("account_login"), {"login": email, "password": password})


def link_for(study, email, inviter):
    return reverse("join", args=[invite(study, email, ["expert"], inviter.user)])


def test_the_first_accounts_link_works_once(app, client):
    load_demo()  # Its stand-ins are nobody's account.
    link = reverse("first_account", args=[first_account_token()])
    assert client.post(reverse("first_account", args=["guess"]), ACCOUNT).status_code == 404
    assert "too short" in client.post(link, ACCOUNT | {"password": "short"}).text
    assert "differ" in client.post(link, ACCOUNT | {"password_again": "other"}).text
    assert "Create a study" in client.post(link, ACCOUNT, follow=True).text
    assert Client().post(link, ACCOUNT | {"email": "second@example.org"}).status_code == 404
    assert sign_in("NEW@example.org").status_code == 302

    client.post(reverse("new_study"), {"name": "Pilot"})
    member = User.objects.get(is_stand_in=False).memberships.get()
    assert member.roles == ["coordinator", "expert", "auditor"]


def test_wrong_passwords_are_throttled(study):
    for _ in range(5):
        assert "not correct" in sign_in("founder@example.org", "a slip").text
    assert "Too many" in sign_in("founder@example.org").text


def test_password_changes_are_logged(cast, monkeypatch):
    change = {"oldpassword": PASSWORD, "password1": "other words", "password2": "other words"}
    browser_of(cast.expert.user).post(reverse("account_change_password"), change)
    assert sign_in("expert@example.org", "other words").status_code == 302
    monkeypatch.setattr(changepassword, "getpass", lambda prompt: "yet other words")
    call_command("changepassword", "Expert@example.org")
    assert sign_in("expert@example.org", "yet other words").status_code == 302
    changes = Entry.objects.filter(action="account.password_changed").order_by("number")
    assert [entry.actor for entry in changes] == [cast.expert.user, None]


def test_an_invitation_creates_one_account_for_its_own_address(study, cast, client):
    invitation = {"email": "Guest@example.org", "roles": ["expert"]}
    link = browser_of(cast.founder.user).post(url("members", study), invitation).context["link"]
    assert "Nothing is waiting" in client.post(link, ACCOUNT, follow=True).text
    assert study.members.get(user__email="guest@example.org").roles == ["expert"]
    assert Client().get(link).status_code == 404


def test_an_invitation_to_an_existing_account_needs_that_account(study, cast, client):
    link = link_for(study, "auditor@example.org", cast.founder)
    assert client.post(link, ACCOUNT).url.startswith(reverse("account_login"))
    assert "another email address" in browser_of(make_user("bystander")).post(link).text
    browser_of(cast.auditor.user).post(link)
    cast.auditor.refresh_from_db()
    assert cast.auditor.roles == ["expert", "auditor"]


@pytest.mark.parametrize("end", ["expired", "revoked", "inviter removed"])
@pytest.mark.tampers
def test_a_closed_invitation_admits_nobody(end, study, cast, client):
    link = link_for(study, "guest@example.org", cast.coordinator)
    if end == "expired":
        study.invitations.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif end == "revoked":
        browser_of(cast.founder.user).post(url("revoke_invitation", study, study.invitations.get()))
    else:
        set_roles(study, cast.coordinator.user, [], cast.founder.user)
    assert client.post(link, ACCOUNT).status_code == 404


def test_a_study_keeps_one_coordinator(study, cast):
    founder = browser_of(cast.founder.user)
    assert founder.post(url("member", study, cast.coordinator)).status_code == 302
    assert "at least one coordinator" in founder.post(url("member", study, cast.founder)).text
