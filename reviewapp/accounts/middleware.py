from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRefresh

from reviewapp.accounts import sessions

OPEN_WITHOUT_TOTP = {"mfa_activate_totp", "account_reauthenticate", "account_logout", "time_left"}


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Every view needs an account unless it says otherwise, and no browser may keep its answer.

    The rules for idle time and TOTP hold for a session on every view, the API's included.
    """

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], *arguments: Any
    ) -> HttpResponseBase | None:
        if request.user.is_authenticated and not sessions.seconds_left(request):
            sessions.sign_out(request, "idle")
            messages.info(request, "You were signed out after a while without activity.")
        if request.user.is_authenticated:
            if not sessions.is_background(request):
                sessions.note_activity(request)
            if _must_set_up_totp(request):
                return _send_to_set_up_totp(request)
        return super().process_view(request, view_func, *arguments)

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if "HX-Request" in request.headers:  # Or the sign-in page would land inside a table.
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        add_never_cache_headers(response)
        return response


def _must_set_up_totp(request: HttpRequest) -> bool:
    assert request.resolver_match
    is_guarded = request.resolver_match.view_name not in OPEN_WITHOUT_TOTP
    return settings.TOTP_REQUIRED and is_guarded and not is_mfa_enabled(request.user)


def _send_to_set_up_totp(request: HttpRequest) -> HttpResponseBase:
    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    if request.path.startswith("/api/"):
        refusal = {"detail": "This site requires two-step sign-in. Set it up first."}
        return JsonResponse(refusal, status=HTTPStatus.FORBIDDEN)
    if request.method == "GET" and not sessions.is_background(request):
        request.session[sessions.WANTED_BEFORE_TOTP] = request.get_full_path()
    return redirect("mfa_activate_totp")
