from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from reviewapp.assessments import ASSESSMENTS

MARKDOWN = MarkdownIt("js-default")  # With tables, and with HTML escaped.


def card(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in ASSESSMENTS:
        raise Http404
    model = ASSESSMENTS[kind].starter
    html = mark_safe(MARKDOWN.render(model.card.read_text(encoding="utf-8")))
    return render(request, "analysis/card.html", {"model": model, "card": html})
