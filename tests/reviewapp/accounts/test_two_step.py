import pytest
from django.core.management import CommandError
from django.urls import reverse

from reviewapp.studies.members import invite
from tests.reviewapp.accounts.steps import (
    account_command,
    actors,
    code_of,
    give_code,
    is_in,
    let_pass,
    logged,
    sign_in,
    turn_on_totp,
)
from tests.reviewapp.conftest import PASSWORD


def test_a_code_is_needed_and_works_once(owner):
    browser, elsewhere = sign_in(owner), sign_in(owner)
    key, recovery_codes = turn_on_totp(browser)
    assert (is_in(browser), is_in(elsewhere)) == (True, False)
    assert recovery_codes[0] not in browser.get(reverse("mfa_view_recovery_codes")).text

    for code in (code_of(key), recovery_codes[0]):
        first, second = sign_in(owner), sign_in(owner)
        assert not is_in(first)
        give_code(first, code)
        give_code(second, code)
        assert (is_in(first), is_in(second)) == (True, False)
    assert logged("signed_in", "methods")[2:] == [
        ["password", "authenticator app"],
        ["password", "recovery code"],
    ]
    assert logged("sign_in_failed", "cause") == ["wrong code"] * 2
    assert actors("totp_added") == [owner]


def test_guessed_codes_are_throttled(owner):
    key, _ = turn_on_totp(sign_in(owner))
    browser = sign_in(owner)
    for _ in range(5):
        give_code(browser, "guess")
    assert "Too many" in give_code(sign_in(owner), code_of(key)).text


def test_changing_it_later_takes_the_password_and_is_logged(owner):
    browser = sign_in(owner)
    _, old_codes = turn_on_totp(browser)
    let_pass(browser, minutes=6)
    for name in ("mfa_deactivate_totp", "mfa_generate_recovery_codes"):
        assert browser.post(reverse(name)).url.startswith(reverse("account_reauthenticate"))
    browser.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    browser.post(reverse("mfa_generate_recovery_codes"))
    assert "wrong" in give_code(sign_in(owner), old_codes[0]).text
    browser.post(reverse("mfa_deactivate_totp"))
    assert is_in(sign_in(owner))
    assert actors("recovery_codes_made") == actors("totp_removed") == [owner]


def test_a_site_can_require_it_of_someone_who_comes_by_invitation(study, cast, client, settings):
    settings.TOTP_REQUIRED = True
    link = reverse("join", args=[invite(study, "new@example.org", ["expert"], cast.founder.user)])
    form = {"name": "Newcomer", "password": PASSWORD, "password_again": PASSWORD}
    assert "Set up two-step" in client.post(link, form, follow=True).text
    assert client.post(reverse("new_study"), {"name": "Own"}).url == reverse("mfa_activate_totp")
    turn_on_totp(client)
    assert "Nothing is waiting" in client.get(reverse("mfa_index"), follow=True).text
    assert "requires two-step" in client.post(reverse("mfa_deactivate_totp")).text
    assert logged("signed_in", "methods") == [["new account"]]


def test_the_server_can_remove_a_lost_authenticator(owner):
    on_the_lost_phone = sign_in(owner)
    turn_on_totp(on_the_lost_phone)
    account_command("remove-totp", owner.email)
    assert (is_in(on_the_lost_phone), is_in(sign_in(owner))) == (False, True)
    assert actors("totp_removed") == [None]
    with pytest.raises(CommandError, match="no two-step"):
        account_command("remove-totp", owner.email)
