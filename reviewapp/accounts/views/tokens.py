from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reviewapp.accounts.forms import TokenForm
from reviewapp.accounts.tokens import create_token, revoke_tokens
from reviewapp.forms import refusals_on, submitted
from reviewapp.studies.access import signed_in


def index(request: HttpRequest) -> HttpResponse:
    user, secret = signed_in(request), None
    form = TokenForm(submitted(request), user)
    if form.is_valid():
        with refusals_on(form):
            secret = create_token(user, form.cleaned_data["name"])
            form = TokenForm(None, user)
    tokens = user.api_tokens.filter(revoked_at=None).order_by("created_at")
    context = {"form": form, "secret": secret, "tokens": tokens}
    return render(request, "account/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: UUID) -> HttpResponse:
    user = signed_in(request)
    chosen = user.api_tokens.filter(id=token_id)
    token = get_object_or_404(chosen)
    revoke_tokens(chosen, user)
    messages.success(request, f"The token “{token}” no longer works.")
    return redirect("tokens")
