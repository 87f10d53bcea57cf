from contextlib import suppress
from uuid import UUID

from allauth.account.utils import perform_login
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from pipeline.errors import InputError
from reviewapp.accounts.forms import AccountForm
from reviewapp.accounts.models import User
from reviewapp.audit.actions import Action
from reviewapp.forms import refusals_on, submitted
from reviewapp.links import absolute
from reviewapp.studies import members
from reviewapp.studies.access import for_roles
from reviewapp.studies.forms import InvitationForm, RolesForm
from reviewapp.studies.models import Invitation, Member, Role


@for_roles(Role.COORDINATOR)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    study, link = member.study, None
    form = InvitationForm(submitted(request))
    if form.is_valid() and not study.is_demo:
        token = members.invite(study, actor=member.user, **form.cleaned_data)
        link = absolute(reverse("join", args=[token]))
        form = InvitationForm()
    everyone = study.members.select_related("user").order_by("user__name")
    context = {
        "form": form,
        "link": link,
        "members": [each for each in everyone if each.roles],
        "invitations": Invitation.objects.open().filter(study=study).order_by("created_at"),
    }
    return TemplateResponse(request, "studies/members.html", context)


@for_roles(Role.COORDINATOR)
def edit(request: HttpRequest, member: Member, member_id: UUID) -> HttpResponse:
    edited = get_object_or_404(member.study.members, id=member_id, user__is_stand_in=False)
    form = RolesForm(submitted(request), initial={"roles": edited.roles})
    if form.is_valid():
        with refusals_on(form):
            edited = members.set_roles(
                member.study, edited.user, actor=member.user, **form.cleaned_data
            )
            messages.success(request, f"The roles of {edited.user} are saved.")
            if edited == member and not edited.is_coordinator:
                return redirect("home")
            return redirect("members", member.study_id)
    return TemplateResponse(request, "studies/member.html", {"form": form, "edited": edited})


@for_roles(Role.COORDINATOR)
@require_POST
def revoke(request: HttpRequest, member: Member, invitation_id: UUID) -> HttpResponse:
    invitation = get_object_or_404(member.study.invitations, id=invitation_id)
    with suppress(InputError):  # Closed already, as the list will show.
        members.close_invitation(invitation, Action.INVITATION_REVOKED, member.user)
    return redirect("members", member.study_id)


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = members.find_invitation(token)
    if invitation is None:
        return render(request, "account/dead_link.html", status=404)
    account = User.objects.filter(email=invitation.email).first()
    if account and not request.user.is_authenticated:
        return redirect_to_login(request.path)
    if account:
        form = Form(submitted(request))
    else:
        form = AccountForm(submitted(request), initial={"email": invitation.email})
        form.fields["email"].disabled = True
    if form.is_valid():
        with refusals_on(form):
            user = form.unsaved_user() if isinstance(form, AccountForm) else request.user
            assert isinstance(user, User)
            members.accept_invitation(invitation, user)
            study = reverse("study", args=[invitation.study_id])
            return redirect(study) if account else perform_login(request, user, redirect_url=study)
    return render(request, "studies/join.html", {"form": form, "invitation": invitation})
