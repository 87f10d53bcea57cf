from uuid import UUID

from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from reviewapp.accounts import resets
from reviewapp.accounts.forms import AddressForm, NewPasswordForm
from reviewapp.accounts.models import User
from reviewapp.forms import refusals_on, submitted


@login_not_required
def ask(request: HttpRequest) -> HttpResponse:
    form = AddressForm(submitted(request)) if settings.MAIL_SENDER else None
    if form and form.is_valid():
        email = form.cleaned_data["email"].lower()
        if not ratelimit.consume(request, action="reset_password", key=email):
            return render(request, "429.html", status=429)
        resets.mail_link(email)
        messages.info(request, "If that address has an account, a link is on its way to it.")
        return redirect("account_login")
    return render(request, "account/forgot_password.html", {"form": form})


@login_not_required
def choose(request: HttpRequest, user_id: UUID, token: str) -> HttpResponse:
    user = User.objects.filter(id=user_id).first()
    if user is None or not resets.link_works(user, token):
        return render(request, "account/dead_link.html", {"is_reset": True}, status=404)
    form = NewPasswordForm(submitted(request))
    if form.is_valid():
        with refusals_on(form):
            resets.reset_password(user, token, form.cleaned_data["password"])
            messages.success(request, "Your password is changed. Sign in with it.")
            return redirect("account_login")
    return render(request, "account/reset_password.html", {"form": form, "owner": user})
