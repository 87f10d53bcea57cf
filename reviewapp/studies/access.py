"""Who may open a study's pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from reviewapp.accounts.models import User
from reviewapp.studies.models import Member, Role, Study

DEMO_ROLE = "demo_role"

View = Callable[..., HttpResponseBase]
StudyView = Callable[Concatenate[HttpRequest, Member, ...], HttpResponseBase]


def for_roles(*roles: Role) -> Callable[[StudyView], View]:
    """Admit the study's members who hold one of the roles.

    The view gets the member in place of the study's id, and must reach every row through
    `member.study`. Its template gets `member` and `study`.
    """

    def decorate(view: StudyView) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, study_id: UUID, **kwargs: Any) -> HttpResponseBase:
            member = admitted(request, study_id, *roles)
            response = view(request, member, **kwargs)
            if isinstance(response, TemplateResponse):
                shared = {"member": member, "study": member.study}
                response.context_data = shared | (response.context_data or {})
            return response

        return guarded

    return decorate


def admitted(request: HttpRequest, study_id: UUID, *roles: Role) -> Member:
    """The member whom a page or an API call acts for, if they hold one of the roles."""
    member = _acting_member(request, get_object_or_404(Study, id=study_id))
    if not any(role in member.roles for role in roles):
        raise PermissionDenied(f"This is for the study's {'s and '.join(roles)}s.")
    return member


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User), "The middleware admits nobody else."
    return request.user


def _acting_member(request: HttpRequest, study: Study) -> Member:
    """In the demo every account acts through a stand-in, while staying signed in as itself."""
    members = study.members.select_related("user")
    if study.is_demo:
        role = request.session.get(DEMO_ROLE, Role.COORDINATOR)
        return next(member for member in members if role in member.roles)
    member = members.filter(user=signed_in(request)).first()
    if member is None or not member.roles:
        raise Http404
    return member
