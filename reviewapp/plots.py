"""What a page needs in order to draw plots. Other pages keep the stricter policy."""

from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.http import HttpRequest
from django.template.response import TemplateResponse

from reviewapp.assessments.base import Assessment

with_plots = csp_update({"style-src": [SELF, UNSAFE_INLINE]})
"""A view's decorator: plotly.js writes its own style sheet."""


def for_evidence(assessment: Assessment, page: TemplateResponse) -> TemplateResponse:
    """The page, allowed to draw plots if this assessment's evidence has them."""
    if assessment.evidence_has_plots:
        with_plots(lambda request: page)(HttpRequest())
    return page
