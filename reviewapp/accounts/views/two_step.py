"""allauth's pages for TOTP, each made to share a transaction with its log entry."""

from allauth.mfa.recovery_codes.views import GenerateRecoveryCodesView
from allauth.mfa.totp.views import ActivateTOTPView, DeactivateTOTPView
from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.csp import CSP
from django.utils.decorators import method_decorator
from django.views.decorators.csp import csp_override

from reviewapp.accounts.credentials import end_sessions
from reviewapp.accounts.models import User
from reviewapp.accounts.sessions import WANTED_BEFORE_TOTP
from reviewapp.audit import log
from reviewapp.audit.actions import Action

with_qr_code = csp_override(settings.SECURE_CSP | {"img-src": [CSP.SELF, "data:"]})


@method_decorator(with_qr_code, name="dispatch")
class TurnOn(ActivateTOTPView):  # type: ignore[misc]
    @log.writing()
    def form_valid(self, form: Form) -> HttpResponse:
        response: HttpResponse = super().form_valid(form)
        user = User.objects.get(id=self.request.user.id)
        end_sessions(user, Action.TOTP_ADDED, user)  # The others never gave a code.
        update_session_auth_hash(self.request, user)
        return response


class TurnOff(DeactivateTOTPView):  # type: ignore[misc]
    @log.writing()
    def form_valid(self, form: Form) -> HttpResponse:
        response: HttpResponse = super().form_valid(form)
        log.append(Action.TOTP_REMOVED, self.request.user, self.request.user, None)
        return response


class NewCodes(GenerateRecoveryCodesView):  # type: ignore[misc]
    @log.writing()
    def form_valid(self, form: Form) -> HttpResponse:
        response: HttpResponse = super().form_valid(form)
        log.append(Action.RECOVERY_CODES_MADE, self.request.user, self.request.user, None)
        return response


def done(request: HttpRequest) -> HttpResponse:
    """On to the page that someone wanted, if they were sent here instead."""
    return redirect(request.session.pop(WANTED_BEFORE_TOTP, "account"))
