"""Who may call the API, how it refuses, and its routes."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern
from ninja import NinjaAPI, Swagger
from ninja.errors import HttpError, ValidationError
from ninja.security import HttpBearer, SessionAuth

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.accounts.tokens import user_of
from reviewapp.analysis.ingest import DuplicateError
from reviewapp.api import cases, recordings, tus
from reviewapp.plots import with_plots

DESCRIPTION = """\
Make a token under **API tokens** in the account menu, and send it as `Authorization: Bearer TOKEN`.
It can do what you can do in each study. Predictions are research decision support, not diagnoses.
"""
STATUSES: dict[str, int] = {
    "out_of_step": HTTPStatus.CONFLICT,
    "too_large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "disk_full": HTTPStatus.INSUFFICIENT_STORAGE,
    **tus.STATUSES,
}


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := user_of(token):
            request.user = user
        return user


class Session(SessionAuth):
    """For the application's own pages, which must also send the CSRF token."""

    def __call__(self, request: HttpRequest) -> Any:
        return super().__call__(request) if request.user.is_authenticated else None


api = NinjaAPI(
    title="MotorLens",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    auth=[Token(), Session()],
    docs=Swagger(settings={"validatorUrl": None}),
    docs_decorator=with_plots,  # Swagger, like plotly, writes its own styles.
)
api.add_router("/studies", recordings.router)
api.add_router("/studies", cases.router)
api.add_router("/studies", tus.router)


def _refuse(request: HttpRequest, error: Any) -> HttpResponse:
    more: dict[str, str] = {}
    match error:
        case InputError(code=code, message=message):
            status = STATUSES.get(code, HTTPStatus.UNPROCESSABLE_ENTITY)
            if isinstance(error, DuplicateError):
                more["url"] = error.recording.get_absolute_url()
        case ValidationError(errors=[first, *_]):
            status, code = HTTPStatus.UNPROCESSABLE_ENTITY, "invalid"
            message = f"{first['loc'][-1]}: {first['msg']}."
        case HttpError(status_code=status, message=message):
            code = HTTPStatus(status).name.lower()
        case PermissionDenied():
            status, code, message = HTTPStatus.FORBIDDEN, "forbidden", str(error)
        case _:
            status, code = HTTPStatus.NOT_FOUND, "not_found"
            message = "It does not exist, or you have no access to it."
    response = api.create_response(
        request, {"code": code, "message": message} | more, status=status
    )
    response.headers["Tus-Resumable"] = response.headers["Tus-Version"] = tus.VERSION
    return response


for _kind in (InputError, ValidationError, HttpError, PermissionDenied, Http404):
    api.add_exception_handler(_kind, _refuse)

urls = api.urls
for _route in urls[0]:
    # They answer 401, where a page would redirect. The reference is a page.
    if isinstance(_route, URLPattern) and _route.name != "openapi-view":
        login_not_required(_route.callback)
