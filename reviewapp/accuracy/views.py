from django.db.models import Count
from django.http import HttpRequest
from django.template.response import TemplateResponse

from reviewapp.accuracy.report import panels
from reviewapp.plots import with_plots
from reviewapp.review.blinding import is_blinded
from reviewapp.review.models import REASONS, Case, Verdict
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, ReadingMode, Role


@with_plots
@for_roles(*Role)
def dashboard(request: HttpRequest, member: Member) -> TemplateResponse:
    study = member.study
    unsigned = study.cases.filter(signed=False)
    context = {
        "counts": dict(unsigned.values_list("state").annotate(count=Count("id"))),
        "signed": study.cases.filter(signed=True).count(),
        "unanalysed": study.recordings.filter(case=None).count(),
        "assisted": Verdict.objects.filter(case__study=study, mode=ReadingMode.ASSISTED).count(),
        "panels": panels(study),
    }
    if not is_blinded(member):  # With a short queue, these would say why each case is in it.
        waiting = study.cases.filter(state=Case.State.WAITING)
        reasons = waiting.values_list("reason").annotate(count=Count("id")).order_by("-count")
        context["reasons"] = {REASONS[reason]: count for reason, count in reasons}
    return TemplateResponse(request, "accuracy/dashboard.html", context)
