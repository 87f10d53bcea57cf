from django.http import HttpRequest
from django.template.response import TemplateResponse

from reviewapp.assessments import ASSESSMENTS
from reviewapp.studies.access import for_roles
from reviewapp.studies.forms import reference_choices
from reviewapp.studies.models import Member, Role
from reviewapp.uploads.transfer import unfinished


@for_roles(Role.COORDINATOR)
def page(request: HttpRequest, member: Member) -> TemplateResponse:
    context = {
        "assessments": ASSESSMENTS.values(),
        "references": reference_choices(),
        "unfinished": unfinished(member),
    }
    return TemplateResponse(request, "analysis/upload.html", context)
