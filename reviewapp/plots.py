"""What a page needs in order to draw plots. Other pages keep the stricter policy."""

from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update

with_plots = csp_update({"style-src": [SELF, UNSAFE_INLINE]})
"""A view's decorator: plotly.js writes its own style sheet."""
