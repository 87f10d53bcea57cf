"""Every route under /accounts/, tried by everyone, against a table of who may."""

from django.test import Client
from django.urls import reverse

from reviewapp.accounts.administration import set_manager
from reviewapp.accounts.tokens import create_token
from reviewapp.accounts.urls import urlpatterns
from tests.reviewapp.accounts.steps import turn_on_totp
from tests.reviewapp.conftest import browser_of, make_user

PUBLIC = {
    "account_login",
    "account_logout",
    "account_inactive",
    "mfa_authenticate",
    "openid_connect_login",
    "openid_connect_callback",
    "time_left",
    "forgot_password",
    "reset_password",
}
FOR_ANY_ACCOUNT = {
    "account",
    "digest",
    "account_reauthenticate",
    "account_change_password",
    "mfa_index",
    "mfa_activate_totp",
    "mfa_deactivate_totp",
    "mfa_view_recovery_codes",
    "mfa_generate_recovery_codes",
    "tokens",
    "revoke_token",
}
FOR_MANAGERS = {"accounts", "manage_account"}


def test_each_route_admits_exactly_those_who_may(owner):
    assert {route.name for route in urlpatterns} == PUBLIC | FOR_ANY_ACCOUNT | FOR_MANAGERS
    create_token(owner, "export")
    manager = make_user("manager")
    set_manager(manager, None)
    ordinary, managing = browser_of(owner), browser_of(manager)
    turn_on_totp(ordinary)
    values = {"user_id": owner.id, "token_id": owner.api_tokens.get().id, "token": "guess"}

    for route in urlpatterns:
        path = reverse(route.name, kwargs={key: values[key] for key in route.pattern.converters})
        for method in ("GET", "POST"):
            stranger = Client().generic(method, path)
            turned_away = stranger.get("Location") == f"{reverse('account_login')}?next={path}"
            assert turned_away == (route.name not in PUBLIC), route.name
            assert "no-store" in stranger["Cache-Control"]
        status = ordinary.get(path).status_code
        assert (status == 403) == (route.name in FOR_MANAGERS), route.name
        if route.name in FOR_MANAGERS:
            assert ordinary.post(path, {"change": "appoint"}).status_code == 403
            assert managing.get(path).status_code == 200
