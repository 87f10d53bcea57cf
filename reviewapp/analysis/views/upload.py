from django.http import HttpRequest
from django.template.response import TemplateResponse

from reviewapp.assessments import ASSESSMENTS
from reviewapp.studies.access import for_roles
from reviewapp.studies.forms import reference_choices
from reviewapp.studies.models import Member, Role


@for_roles(Role.COORDINATOR)
def page(request: HttpRequest, member: Member) -> TemplateResponse:
    context = {"assessments": ASSESSMENTS.values(), "references": reference_choices()}
    return TemplateResponse(request, "analysis/upload.html", context)
