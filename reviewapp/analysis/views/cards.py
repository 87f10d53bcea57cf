from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from models.learning.report import COHORT_HEADING
from reviewapp.assessments import ASSESSMENTS
from reviewapp.comparison.cohort import is_withheld
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role
from reviewapp.training.versions import in_use, name_of

# A card may be a stranger's, so its HTML, links and images stay text.
MARKDOWN = MarkdownIt("js-default").disable(["link", "autolink", "image", "reference"])


def card(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in ASSESSMENTS:
        raise Http404
    model = ASSESSMENTS[kind].starter
    html = _html(model.card.read_text(encoding="utf-8"))
    return render(request, "analysis/card.html", {"model": model, "card": html})


@for_roles(*Role)
def version_card(request: HttpRequest, member: Member, version_name: str) -> HttpResponse:
    """The card of whichever model a prediction names. A kind stands for its model in use."""
    if version_name in ASSESSMENTS:
        version_name = name_of(in_use(member.study, version_name), version_name)
    for kind, assessment in ASSESSMENTS.items():
        if version_name == assessment.starter.version:
            return redirect("model_card", kind)
    version = get_object_or_404(member.study.model_versions, name=version_name)
    withheld = is_withheld(version, member)
    text = version.card.partition(COHORT_HEADING)[0] if withheld else version.card
    context = {"version": version, "card": _html(text), "withheld": withheld}
    return TemplateResponse(request, "training/card.html", context)


def _html(markdown: str) -> SafeString:
    return SafeString(MARKDOWN.render(markdown))
