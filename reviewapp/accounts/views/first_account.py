from allauth.account.utils import perform_login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare

from reviewapp.accounts.credentials import create_first_account, first_account_token
from reviewapp.accounts.forms import AccountForm
from reviewapp.forms import refusals_on, submitted
from reviewapp.imports.destination import adopt_studies


@login_not_required
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    expected = first_account_token()
    if expected is None or not constant_time_compare(token, expected):
        return render(request, "account/dead_link.html", status=404)
    form = AccountForm(submitted(request))
    if form.is_valid():
        with refusals_on(form):
            user = form.unsaved_user()
            create_first_account(user)
            adopt_studies(user)
            response: HttpResponse = perform_login(request, user)
            return response
    return render(request, "account/first_account.html", {"form": form})
