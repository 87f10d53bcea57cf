from collections.abc import Iterator, Mapping
from tempfile import TemporaryFile

from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from reviewapp.analysis.files import scratch_folder
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.exports import redcap
from reviewapp.exports.tables import dictionary, tables
from reviewapp.exports.writers import Rows, csv_chunks, write_workbook
from reviewapp.review.blinding import is_blinded
from reviewapp.studies.access import for_roles
from reviewapp.studies.models import Member, Role

CSV = "text/csv; charset=utf-8"
WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
RECENT_EXPORTS = 10


@for_roles(Role.COORDINATOR)
def index(request: HttpRequest, member: Member) -> HttpResponseBase:
    earlier = Entry.objects.filter(study=member.study, action=Action.EXPORTED)
    context = {
        "tables": tables(),
        "has_recordings": member.study.recordings.exists(),
        "blinded": is_blinded(member),
        "earlier": earlier.prefetch_related("actor").order_by("-number")[:RECENT_EXPORTS],
    }
    return TemplateResponse(request, "exports/index.html", context)


@for_roles(Role.COORDINATOR)
def download(request: HttpRequest, member: Member, name: str) -> HttpResponseBase:
    return export_response(member, name)


def export_response(member: Member, name: str) -> HttpResponseBase:
    every = tables()
    content: Iterator[str] | Iterator[bytes]
    match name.split("."):
        case ["dictionary", "csv"]:
            return attachment(csv_chunks(dictionary(every)), CSV, name)
        case ["redcap-dictionary", "csv"]:
            return attachment(csv_chunks(redcap.dictionary(), for_excel=False), CSV, name)
        case ["redcap", "csv"]:
            content, kind = csv_chunks(redcap.records(member), for_excel=False), CSV
        case [table, "csv"] if table in every:
            content, kind = csv_chunks(every[table].rows(member)), CSV
        case [table, "xlsx"] if table in every or table == "all":
            chosen = every if table == "all" else {table: every[table]}
            sheets = {title: each.rows(member) for title, each in chosen.items()}
            content, kind = _workbook(sheets | {"dictionary": dictionary(chosen)}), WORKBOOK
        case _:
            raise Http404
    with log.writing():
        log.append(Action.EXPORTED, member.study, member.user, member.study_id, file=name)
    return attachment(content, kind, f"synthetic-{name}" if member.study.is_demo else name)


def attachment(content: Iterator[str] | Iterator[bytes], kind: str, name: str) -> HttpResponseBase:
    disposition = content_disposition_header(True, f"motorlens-{timezone.now():%Y-%m-%d}-{name}")
    return StreamingHttpResponse(content, kind, headers={"Content-Disposition": disposition})


def _workbook(sheets: Mapping[str, Rows]) -> Iterator[bytes]:
    """A workbook is zipped only once it is whole, so it goes by way of the disk."""
    yield b""  # The download begins now.
    with scratch_folder() as folder, TemporaryFile(dir=folder) as file:
        write_workbook(file, sheets, folder)
        file.seek(0)
        while block := file.read(1 << 18):
            yield block
