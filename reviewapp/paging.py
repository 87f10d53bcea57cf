from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

ROWS_PER_PAGE = 50
ROWS_PER_BATCH = 1000


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    """The page that the address asks for, or the nearest one that exists."""
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def search_term(request: HttpRequest) -> str:
    """What was typed in a list's search box, less the one character that PostgreSQL refuses."""
    return request.GET.get("q", "").replace("\0", "").strip()[:255]


def batches(rows: QuerySet[Any], size: int = ROWS_PER_BATCH) -> Iterator[QuerySet[Any]]:
    """All the rows by ranges of their keys, so that no cursor stays open between two batches."""
    remaining = rows = rows.order_by("pk")
    while last := list(remaining.values_list("pk", flat=True)[size - 1 : size]):
        yield remaining.filter(pk__lte=last[0])
        remaining = rows.filter(pk__gt=last[0])
    yield remaining
