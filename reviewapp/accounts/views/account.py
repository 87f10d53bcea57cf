from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from reviewapp.accounts.digests import set_digest
from reviewapp.accounts.models import Digest
from reviewapp.studies.access import signed_in


def overview(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    authenticators = Authenticator.objects.filter(user=user)
    context = {
        "authenticators": {each.type: each.wrap() for each in authenticators},
        "totp_required": settings.TOTP_REQUIRED,
        "has_mail": bool(settings.MAIL_SENDER),
        "wants_digest": Digest.objects.filter(user=user, is_wanted=True).exists(),
    }
    return render(request, "account/overview.html", context)


@require_POST
def digest(request: HttpRequest) -> HttpResponse:
    wanted = "wanted" in request.POST
    set_digest(signed_in(request), wanted)
    messages.success(request, f"The digest is {'on' if wanted else 'off'}.")
    return redirect("account")
