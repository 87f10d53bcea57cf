"""The two steps that every view with a form takes."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.http import HttpRequest, QueryDict

from pipeline.errors import InputError


def submitted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to. A POST binds it even if every box was left empty."""
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Show an `InputError` from the block as the form's error, and carry on after the block."""
    try:
        yield
    except InputError as error:
        form.add_error(None, error.message)
