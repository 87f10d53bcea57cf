"""Of allauth's pages, only those that fit accounts which come by invitation."""

from allauth.account import views as allauth
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as codes
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.urls import path

from reviewapp.accounts.views import account, managing, resets, signing_in, tokens, two_step

PROVIDER = {"provider_id": "site"}

urlpatterns = [
    path("", account.overview, name="account"),
    path("digest/", account.digest, name="digest"),
    path("login/", signing_in.password, name="account_login"),
    path("login/code/", mfa.authenticate, name="mfa_authenticate"),
    path("oidc/", signing_in.provider, PROVIDER, name="openid_connect_login"),
    path("oidc/callback/", oidc.callback, PROVIDER, name="openid_connect_callback"),
    path("time-left/", signing_in.time_left, name="time_left"),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("confirm/", allauth.reauthenticate, name="account_reauthenticate"),
    path("password/", allauth.password_change, name="account_change_password"),
    path("reset/", resets.ask, name="forgot_password"),
    path("reset/<uuid:user_id>/<str:token>/", resets.choose, name="reset_password"),
    path("two-step/", two_step.done, name="mfa_index"),
    path("two-step/on/", two_step.TurnOn.as_view(), name="mfa_activate_totp"),
    path("two-step/off/", two_step.TurnOff.as_view(), name="mfa_deactivate_totp"),
    path("two-step/codes/", codes.view_recovery_codes, name="mfa_view_recovery_codes"),
    path("two-step/codes/new/", two_step.NewCodes.as_view(), name="mfa_generate_recovery_codes"),
    path("tokens/", tokens.index, name="tokens"),
    path("tokens/<uuid:token_id>/revoke/", tokens.revoke, name="revoke_token"),
    path("all/", managing.index, name="accounts"),
    path("all/<uuid:user_id>/", managing.change, name="manage_account"),
]
