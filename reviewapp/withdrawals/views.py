from uuid import UUID

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django_htmx.http import HttpResponseClientRefresh

from reviewapp.analysis.models import Job
from reviewapp.audit.models import Entry
from reviewapp.forms import refusals_on, submitted
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Participant, Role, Study, Withdrawal
from reviewapp.withdrawals.withdrawing import withdraw


class WithdrawalForm(forms.Form):
    reason = forms.CharField(label="Reason (optional)", max_length=500, required=False)
    code = forms.CharField(
        label="To confirm, type the participant's code",
        widget=forms.TextInput({"autocomplete": "off"}),
    )


@for_roles(Role.COORDINATOR)
def confirm(request: HttpRequest, member: Member, participant_id: UUID) -> HttpResponse:
    study = member.study
    participant = get_object_or_404(study.participants, id=participant_id, is_erased=False)
    if study.is_demo:
        raise Http404
    # The form says which it offered, so a change of settings meanwhile cannot turn it into erasure.
    erases = study.on_withdrawal == Study.OnWithdrawal.ERASE or bool(participant.withdrawn_at)
    form = WithdrawalForm(submitted(request))
    if erases:
        del form.fields["reason"]  # It would be the one thing left that is about them.
    if form.is_valid():
        if Participant.key_of(form.cleaned_data.pop("code")) != participant.key:
            form.add_error("code", "That is not their code. Nothing was changed.")
        elif erases != ("erase" in request.POST):
            form.add_error(None, "What withdrawing does has changed. Read this page again.")
        else:
            with refusals_on(form):
                withdrawal = withdraw(participant, member.user, erase=erases, **form.cleaned_data)
                return redirect("withdrawal", study.id, withdrawal.id)
    context = {"participant": participant, "form": form, "erases": erases}
    return TemplateResponse(request, "withdrawals/confirm.html", context)


@for_roles(Role.COORDINATOR, Role.AUDITOR)
def receipt(request: HttpRequest, member: Member, withdrawal_id: UUID) -> HttpResponse:
    withdrawal = get_object_or_404(Withdrawal, id=withdrawal_id, participant__study=member.study)
    erasures = member.study.jobs.filter(task=Job.Task.ERASURE)
    job = erasures.filter(arguments__withdrawal=str(withdrawal.id)).first()
    if "HX-Request" in request.headers:
        return HttpResponse(status=204) if job and job.is_active else HttpResponseClientRefresh()
    exports = Entry.objects.filter(number__in=withdrawal.receipt["exports"]).order_by("number")
    theirs = Entry.objects.filter(subject_id=withdrawal.participant_id)
    context = {
        "withdrawal": withdrawal,
        "job": job,
        "exports": exports.select_related("actor"),
        "entry": theirs.filter(details__contains=str(withdrawal.id)).first(),
    }
    return TemplateResponse(request, "withdrawals/receipt.html", context)
