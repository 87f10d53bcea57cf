from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from reviewapp.analysis.demo import load_demo
from reviewapp.studies.access import DEMO_ROLE, for_roles
from reviewapp.studies.models import Member, Role


@require_POST
def load(request: HttpRequest) -> HttpResponse:
    return redirect("study", load_demo().id)


@for_roles(*Role)
@require_POST
def try_role(request: HttpRequest, member: Member) -> HttpResponse:
    role = request.POST.get("role")
    if not member.study.is_demo or role not in Role.values:
        raise Http404
    request.session[DEMO_ROLE] = role
    return redirect("study", member.study_id)
