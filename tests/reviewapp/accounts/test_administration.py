from uuid import uuid4

import pytest
from django.core.management import CommandError
from django.test import Client
from django.urls import reverse

from reviewapp.accounts.credentials import first_account_token
from reviewapp.accounts.models import User
from reviewapp.accounts.tokens import create_token, user_of
from reviewapp.studies.members import find_invitation, invite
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
from tests.reviewapp.conftest import PASSWORD, browser_of, make_user


def change(browser, person, what):
    return browser.post(reverse("manage_account", args=[person.id]), {"change": what}, follow=True)


@pytest.mark.parametrize("way", ["page", "command"])
def test_deactivation_ends_everything_and_reactivation_revives_nothing(way, study, cast):
    manager, leaver = cast.founder.user, cast.coordinator.user
    account_command("make-manager", manager.email)

    def perform(action):
        if way == "page":
            change(browser_of(manager), leaver, action)
        else:
            account_command(action, leaver.email)

    in_use, lying_idle = sign_in(leaver), sign_in(leaver)
    token = create_token(leaver, "export")
    invitation = invite(study, "alias@example.org", ["coordinator"], leaver)
    perform("deactivate")
    assert (is_in(in_use), user_of(token), is_in(sign_in(leaver))) == (False, None, False)
    perform("reactivate")
    assert (is_in(lying_idle), user_of(token), find_invitation(invitation)) == (False, None, None)
    assert is_in(sign_in(leaver))
    assert actors("deactivated") == actors("reactivated") == [manager if way == "page" else None]
    assert logged("sign_in_failed", "cause") == ["deactivated"]


def test_a_sign_in_that_was_half_done_does_not_outlive_a_deactivation(owner):
    key, _ = turn_on_totp(sign_in(owner))
    browser = sign_in(owner)
    account_command("deactivate", owner.email)
    give_code(browser, code_of(key))
    account_command("reactivate", owner.email)
    assert not is_in(browser)


def test_the_first_account_manages_accounts_and_can_pass_that_on(app):
    browser = Client()
    form = {"name": "First", "email": "first@example.org"}
    link = reverse("first_account", args=[first_account_token()])
    browser.post(link, form | {"password": PASSWORD, "password_again": PASSWORD})
    first, second = User.objects.get(), make_user("second")
    for what in ("relieve", "deactivate"):
        assert "someone else manage accounts first" in change(browser, first, what).text
    assert change(browser, second, "take over").status_code == 400
    change(browser, second, "appoint")
    change(browser, first, "relieve")
    assert browser.get(reverse("accounts")).status_code == 403
    assert "Changed who manages accounts" in browser_of(second).get(reverse("accounts")).text


def test_the_server_can_give_a_study_a_new_coordinator(study, cast):
    account_command("make-coordinator", "expert@example.org", str(study.id))
    cast.expert.refresh_from_db()
    assert cast.expert.roles == ["coordinator", "expert"]
    with pytest.raises(CommandError, match="No study"):
        account_command("make-coordinator", "expert@example.org", str(uuid4()))
    with pytest.raises(CommandError, match="No account"):
        account_command("deactivate", "nobody@example.org")
