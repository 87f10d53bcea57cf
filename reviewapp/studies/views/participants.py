from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from reviewapp.analysis.models import Recording
from reviewapp.forms import refusals_on, submitted
from reviewapp.paging import page_of, search_term
from reviewapp.studies.access import for_roles
from reviewapp.studies.forms import ParticipantForm, ReasonField
from reviewapp.studies.models import Member, Participant, Role
from reviewapp.studies.participants import save_participant


@for_roles(Role.COORDINATOR)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    search = search_term(request)
    found = member.study.participants.order_by("key")
    page = page_of(
        request, found.filter(key__contains=Participant.key_of(search)) if search else found
    )
    theirs = Recording.objects.filter(participant__in=list(page))
    counts = dict(theirs.values_list("participant").annotate(count=Count("*")))
    for participant in page:
        participant.recording_count = counts.get(participant.id, 0)
    return TemplateResponse(request, "studies/participants.html", {"page": page, "search": search})


@for_roles(Role.COORDINATOR)
def edit(request: HttpRequest, member: Member, participant_id: UUID | None = None) -> HttpResponse:
    if participant_id:
        participant = get_object_or_404(
            member.study.participants, id=participant_id, withdrawn_at=None
        )
    else:
        participant = Participant(study=member.study)
    code = participant.code
    form = ParticipantForm(submitted(request), instance=participant)
    if participant_id:
        form.fields["reason"] = ReasonField()
    if form.is_valid():
        with refusals_on(form):
            save_participant(participant, member.user, form.cleaned_data.get("reason", ""))
            messages.success(request, f"{participant} is saved.")
            return redirect("participant", member.study_id, participant.id)
    return TemplateResponse(request, "studies/participant.html", {"form": form, "code": code})
