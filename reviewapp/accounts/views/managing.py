from collections.abc import Callable
from functools import partial
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from pipeline.errors import InputError
from reviewapp.accounts import administration
from reviewapp.accounts.models import User
from reviewapp.audit.models import Entry
from reviewapp.paging import page_of
from reviewapp.studies.access import signed_in

RECENT_EVENTS = 15
CHANGES: dict[str, Callable[[User, User], None]] = {
    "deactivate": administration.deactivate,
    "reactivate": administration.reactivate,
    "appoint": administration.set_manager,
    "relieve": partial(administration.set_manager, manages=False),
}


def index(request: HttpRequest) -> HttpResponse:
    _manager(request)
    has_totp = Exists(Authenticator.objects.filter(user=OuterRef("id")))
    people = User.objects.filter(is_stand_in=False).annotate(has_totp=has_totp)
    entries = Entry.objects.filter(study=None, action__startswith="account.").order_by("-number")
    events = list(entries[:RECENT_EVENTS])
    concerned = User.objects.in_bulk({entry.subject_id for entry in events})
    context = {
        "page": page_of(request, people.order_by("-is_active", "name", "id")),
        "events": [(entry, concerned.get(entry.subject_id)) for entry in events],
    }
    return render(request, "account/accounts.html", context)


def change(request: HttpRequest, user_id: UUID) -> HttpResponse:
    manager = _manager(request)
    person = get_object_or_404(User, id=user_id, is_stand_in=False)
    if request.method == "POST":
        if (wanted := request.POST.get("change")) not in CHANGES:
            raise BadRequest
        try:
            CHANGES[wanted](person, manager)
        except InputError as error:
            messages.error(request, error.message)
        else:
            messages.success(request, f"The account of {person} is changed.")
            return redirect("home" if person == manager else "accounts")
    return render(request, "account/manage.html", {"person": person})


def _manager(request: HttpRequest) -> User:
    user = signed_in(request)
    if not user.manages_accounts:
        raise PermissionDenied("This page is for those who manage accounts.")
    return user
