from __future__ import annotations

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

ROWS_PER_PAGE = 50


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    """The page that the address asks for, or the nearest one that exists."""
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def search_term(request: HttpRequest) -> str:
    """What was typed in a list's search box, less the one character that PostgreSQL refuses."""
    return request.GET.get("q", "").replace("\0", "").strip()[:255]
