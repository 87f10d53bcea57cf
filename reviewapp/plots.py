"""What a page needs in order to draw plots. Other pages keep the stricter policy."""

from django.conf import settings
from django.utils.csp import CSP
from django.views.decorators.csp import csp_override

with_plots = csp_override(settings.SECURE_CSP | {"style-src": [CSP.SELF, CSP.UNSAFE_INLINE]})
"""A view's decorator: plotly.js writes its own style sheet."""
