import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.template.response import TemplateResponse

from reviewapp.accuracy.scope import context_of, scope_of
from reviewapp.accuracy.selection import select
from reviewapp.columns import Columns
from reviewapp.paging import ROWS_PER_PAGE
from reviewapp.review import blinding
from reviewapp.review.models import Verdict
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role


@for_roles(*Role)
def index(request: HttpRequest, member: Member) -> TemplateResponse:
    scope = scope_of(request, member)
    context = context_of(scope)
    if scope and len(scope.table.ids):
        chosen, context["description"] = select(scope, request.GET)
        if not (member.is_coordinator or member.is_auditor):
            read = Columns(Verdict.objects.filter(expert=member.user), "case")
            own = scope.table.has_id(read.texts("case")) & scope.present
            context["not_read"], chosen = int(np.sum(chosen & ~own)), chosen & own
        newest_first = scope.table.ids[chosen][::-1].tolist()
        page = Paginator(newest_first, ROWS_PER_PAGE).get_page(request.GET.get("page"))
        found = member.study.cases.filter(id__in=list(page)).order_by("-created_at")
        rows = list(found.select_related("participant", "verdict"))
        present = [case for case in rows if not case.participant.withdrawn_at]
        context |= {"page": page, "rows": rows, "disclosed": blinding.disclose(member, present)}
    return TemplateResponse(request, "accuracy/cases.html", context)
