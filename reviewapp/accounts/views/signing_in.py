from allauth.account.views import LoginView
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse

from reviewapp.accounts import sessions, single_sign_on


@login_not_required
def password(request: HttpRequest) -> HttpResponse:
    providers = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]
    page = LoginView.as_view(extra_context={"providers": [each["name"] for each in providers]})
    response: HttpResponse = page(request)
    return response


@login_not_required
def provider(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = oidc.login(request, provider_id)
    except OSError as error:  # The provider cannot be reached.
        return single_sign_on.failed(request, error)
    return response


@login_not_required
def time_left(request: HttpRequest) -> JsonResponse:
    """For static/js/idle.js, which asks with a GET, and reports activity with a POST."""
    seconds = sessions.seconds_left(request) if request.user.is_authenticated else 0
    return JsonResponse({"seconds": seconds})
