from django.contrib import messages
from django.db.models import Func, IntegerField, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse

from reviewapp.forms import submitted
from reviewapp.review.models import Case
from reviewapp.studies.access import for_roles, signed_in
from reviewapp.studies.forms import SettingsForm, StudyForm
from reviewapp.studies.models import Member, Role, Study
from reviewapp.studies.setup import change_settings, create_study


def home(request: HttpRequest) -> HttpResponse:
    # Counted in subqueries: over a join, SQLite would sort a copy of the study for every case.
    cases = Case.objects.filter(study=OuterRef("study")).values(n=Func("state", function="COUNT"))
    memberships = (
        signed_in(request)
        .memberships.select_related("study")
        .annotate(
            cases=Subquery(cases, IntegerField()),
            waiting=Subquery(cases.filter(state=Case.State.WAITING), IntegerField()),
        )
        .order_by("study__name")
    )
    context = {
        "memberships": [member for member in memberships if member.roles],
        "demo": Study.objects.filter(is_demo=True).first(),
    }
    return render(request, "studies/home.html", context)


def create(request: HttpRequest) -> HttpResponse:
    form = StudyForm(submitted(request))
    if form.is_valid():
        study = create_study(Study(name=form.cleaned_data["name"]), signed_in(request))
        return redirect("study", study.id)
    return render(request, "studies/create.html", {"form": form})


@for_roles(*Role)
def landing(request: HttpRequest, member: Member) -> HttpResponse:
    """Each role lands on its own work."""
    page = "recordings" if member.is_coordinator else "queue" if member.is_expert else "log"
    return redirect(page, member.study_id)


@for_roles(Role.COORDINATOR)
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    form = SettingsForm(submitted(request), study)
    if form.is_valid():
        rate = form.cleaned_data.pop("spot_check_percent") / 100
        change_settings(study, member.user, spot_check_rate=rate, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect("settings", study.id)
    return TemplateResponse(request, "studies/settings.html", {"form": form})
