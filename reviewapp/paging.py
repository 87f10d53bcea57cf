from collections.abc import Iterator
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

ROWS_PER_PAGE = 50
COUNTED_AHEAD = 2000
ROWS_PER_BATCH = 1000


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    """The page that the address asks for, or the nearest one that exists."""
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def page_of_many(
    request: HttpRequest, rows: QuerySet[Any], leading: QuerySet[Any] | None = None
) -> Page[Any]:
    """Like `page_of`, but counts only so far ahead. `leading` is a quicker way to early rows."""
    asked = request.GET.get("page", "")[:6]
    number = max(int(asked), 1) if asked.isdecimal() else 1
    start, stop = (number - 1) * ROWS_PER_PAGE, number * ROWS_PER_PAGE
    found = [] if leading is None else list(leading[start:stop])
    if len(found) < ROWS_PER_PAGE:
        found = list(rows[start:stop])
    if not found:
        return page_of(request, rows if start else rows.none())
    total, limit = start + len(found), start + COUNTED_AHEAD
    if total == stop:
        total = rows.order_by()[:limit].count()
    page: Any = Page(found, number, Paginator(range(total), ROWS_PER_PAGE))
    page.has_uncounted = total == limit
    return page  # type: ignore[no-any-return]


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
