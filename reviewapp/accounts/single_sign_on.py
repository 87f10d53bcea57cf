"""OpenID Connect, for accounts that exist and whose address the provider has verified.

Whoever holds an invitation's link can create the account, so a matching address does not show that
the account is this person's. They give its password once, and only then are the two connected.
"""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

from reviewapp.accounts.credentials import find_account
from reviewapp.accounts.models import User
from reviewapp.accounts.sessions import log_refusal
from reviewapp.audit import log
from reviewapp.audit.actions import Action

WAITING = "identity_to_connect"

logger = logging.getLogger(__name__)


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        verified = [each.email for each in sociallogin.email_addresses if each.verified]
        user = find_account(verified[0]) if verified else None
        wanted = sociallogin.state.get("next")
        if user is None or (sociallogin.is_existing and sociallogin.user != user):
            log_refusal(request, None, "single sign-on without an account")
            refusal = (
                "No account here belongs to that address. Ask a study's coordinator to invite you."
                if verified
                else "Your organisation has not verified your email address. Use your password."
            )
            messages.error(request, refusal)
            raise ImmediateHttpResponse(back_to_sign_in(wanted))
        if not sociallogin.is_existing:
            identity = {"provider": sociallogin.account.provider, "uid": sociallogin.account.uid}
            request.session[WAITING] = {str(user.id): identity}
            advice = "Sign in with your MotorLens password this once, to connect the two accounts."
            messages.info(request, advice)
            raise ImmediateHttpResponse(back_to_sign_in(wanted))

    def on_authentication_error(
        self, request: HttpRequest, provider: object, exception: Any = None, **kwargs: Any
    ) -> NoReturn:
        raise ImmediateHttpResponse(failed(request, exception))


def connect_if_waiting(request: HttpRequest, user: User) -> None:
    if identity := request.session.pop(WAITING, {}).get(str(user.id)):
        with log.writing():
            SocialAccount.objects.get_or_create(**identity, defaults={"user": user})
            log.append(Action.PROVIDER_CONNECTED, user, user, None)
        messages.success(request, "From now on, single sign-on is enough.")


def failed(request: HttpRequest, error: Exception | None) -> HttpResponse:
    if error:
        logger.warning("Single sign-on failed: %s", error)
    messages.error(request, "Single sign-on did not finish. Try again, or use your password.")
    return back_to_sign_in(None)


def back_to_sign_in(wanted: str | None) -> HttpResponse:
    return redirect_to_login(wanted or "/")
