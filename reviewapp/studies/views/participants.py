from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from reviewapp.forms import refusals_on, submitted
from reviewapp.paging import page_of, search_term
from reviewapp.studies.access import for_roles
from reviewapp.studies.forms import ParticipantForm
from reviewapp.studies.models import Member, Participant, Role
from reviewapp.studies.participants import save_participant


@for_roles(Role.COORDINATOR)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    search = search_term(request)
    found = member.study.participants.filter(code__icontains=search)
    page = page_of(request, found.annotate(recording_count=Count("recordings")).order_by("code"))
    return TemplateResponse(request, "studies/participants.html", {"page": page, "search": search})


@for_roles(Role.COORDINATOR)
def edit(request: HttpRequest, member: Member, participant_id: UUID | None = None) -> HttpResponse:
    if participant_id:
        participant = get_object_or_404(member.study.participants, id=participant_id)
    else:
        participant = Participant(study=member.study)
    code = participant.code
    form = ParticipantForm(submitted(request), instance=participant)
    if form.is_valid():
        with refusals_on(form):
            save_participant(participant, member.user)
            messages.success(request, f"{participant} is saved.")
            return redirect("participants", member.study_id)
    return TemplateResponse(request, "studies/participant.html", {"form": form, "code": code})
