"""Template filters that word numbers, times and labels the same way on every page."""

from datetime import datetime
from decimal import ROUND_DOWN, ROUND_UP, Decimal
from typing import Any

from django import template

from reviewapp.assessments.base import Assessment
from reviewapp.labels import label_name

register = template.Library()
register.filter(label_name)


@register.filter
def probability(value: float) -> str:
    """Rounded towards a half, so that two add up and 0.8996 never reads as having reached 0.9."""
    towards_half = ROUND_UP if value < 0.499 else ROUND_DOWN
    return str(Decimal(f"{value:.12f}").quantize(Decimal("0.001"), towards_half))


@register.filter
def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}\N{NO-BREAK SPACE}%"


@register.filter
def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


@register.filter
def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


@register.filter
def table(assessment: Assessment, evidence: dict[str, Any]) -> list[dict[str, Any]]:
    return assessment.table(evidence)


@register.filter
def roughly(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes / 60:.1f} h"
