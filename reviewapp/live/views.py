from http import HTTPStatus
from uuid import UUID

from django.http import Http404, HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from pipeline.errors import InputError
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Assessment
from reviewapp.live import takes, watching
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Participant, Role
from reviewapp.training import versions

SUGGESTIONS = 20


@for_roles(Role.COORDINATOR)
def page(request: HttpRequest, member: Member) -> TemplateResponse:
    assessments = _recordable()
    if not (assessment := assessments.get(request.GET.get("kind", next(iter(assessments))))):
        raise Http404
    context = {
        "assessments": assessments.values(),
        "assessment": assessment,
        "protocol": assessment.live,
        "model": versions.name_of(versions.in_use(member.study, assessment.kind), assessment.kind),
        "rehearsal_s": takes.REHEARSAL_S,
    }
    return TemplateResponse(request, "live/record.html", context)


@for_roles(Role.COORDINATOR)
def codes(request: HttpRequest, member: Member) -> TemplateResponse:
    key = Participant.key_of(request.GET.get("code", "").strip().replace("\0", ""))
    everyone = member.study.participants.filter(is_erased=False)
    begun = everyone.filter(key__gte=key, key__startswith=key, withdrawn_at=None).order_by("key")
    context = {
        "key": key,
        "known": everyone.filter(key=key).first(),
        "participants": begun[:SUGGESTIONS],
    }
    return TemplateResponse(request, "live/_codes.html", context)


@for_roles(Role.COORDINATOR)
@require_POST
def begin(request: HttpRequest, member: Member) -> JsonResponse:
    """Answers with where to send the chunks, by tus, and where to ask what has been seen."""
    metadata = {name: str(value) for name, value in request.POST.items()}
    try:
        if (kind := metadata.get("kind", "")) not in _recordable():
            raise InputError("not_live", "That assessment cannot be recorded here.")
        is_rehearsal = "rehearsal" in metadata
        upload = takes.rehearse(member, kind) if is_rehearsal else takes.begin(member, metadata)
    except InputError as error:
        refusal = {"code": error.code, "message": error.message}
        return JsonResponse(refusal, status=HTTPStatus.BAD_REQUEST)
    ids = [member.study_id, upload.id]
    return JsonResponse(
        {"upload": reverse("api:upload", args=ids), "glance": reverse("glance", args=ids)}
    )


@for_roles(Role.COORDINATOR)
def glance(request: HttpRequest, member: Member, upload_id: UUID) -> JsonResponse:
    """Only for whoever records, since it is they who are taken to have seen the results."""
    upload = get_object_or_404(member.study.uploads, id=upload_id, sender=member.user)
    return JsonResponse(watching.latest(upload))


def _recordable() -> dict[str, Assessment]:
    return {kind: assessment for kind, assessment in ASSESSMENTS.items() if assessment.live}
