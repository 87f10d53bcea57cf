"""Resumable uploads, by version 1.0.0 of the protocol at tus.io."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import HeaderEx, P, Router

from pipeline.errors import InputError
from pipeline.media.limits import MAX_BYTES
from reviewapp.api.refusals import Refusal, or_refusal
from reviewapp.studies.access import admitted
from reviewapp.studies.models import Role
from reviewapp.uploads import transfer
from reviewapp.uploads.models import Upload

VERSION = "1.0.0"
ALL = "/{uuid:study_id}/uploads/"
ONE = ALL + "{uuid:upload_id}"
CHUNK_TYPE = "application/offset+octet-stream"
ALGORITHMS = ("sha256", "sha1", "md5")
BLOCK_BYTES = 1 << 20
STATUSES: dict[str, int] = {
    "tus_version": HTTPStatus.PRECONDITION_FAILED,
    "not_a_chunk": HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    "bad_header": HTTPStatus.BAD_REQUEST,
    "bad_checksum": 460,
}
REFUSALS = or_refusal(dict.fromkeys([409, 412, 413, 415, 460, 507], Refusal))

Version = HeaderEx[str, P(alias="Tus-Resumable", example=VERSION)]
Length = HeaderEx[int | None, P(alias="Upload-Length", ge=0)]
Checksum = HeaderEx[str, P(alias="Upload-Checksum")]

router = Router(tags=["Uploads"])


@router.api_operation(["OPTIONS"], ALL, url_name="uploads", response=or_refusal({204: None}))
def capabilities(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admitted(request, study_id, Role.COORDINATOR)
    extensions = "creation,creation-with-upload,creation-defer-length,checksum,termination"
    headers = {"Tus-Version": VERSION, "Tus-Extension": extensions, "Tus-Max-Size": MAX_BYTES}
    return _answer(headers | {"Tus-Checksum-Algorithm": ",".join(ALGORITHMS)})


@router.post(ALL, url_name="uploads", response={201: None} | REFUSALS)
def begin_upload(
    request: HttpRequest,
    study_id: UUID,
    version: Version = "",
    length: Length = None,
    deferred: HeaderEx[str, P(alias="Upload-Defer-Length")] = "",
    metadata: HeaderEx[str, P(alias="Upload-Metadata")] = "",
    checksum: Checksum = "",
) -> HttpResponse:
    """For coordinators, with any tus client.

    The metadata must have `filename`, `kind` and `code`, the participant's. It may have
    `reference`, `visit`, `recorded_on` (YYYY-MM-DD), `condition`, `bulk` and the file's `sha256`.
    """
    member = admitted(request, study_id, Role.COORDINATOR)
    _check_version(version)
    if (length is None) != (deferred == "1"):
        raise InputError("bad_header", "Give either Upload-Length or Upload-Defer-Length: 1.")
    upload = transfer.begin(member, length, _decoded(metadata))
    if request.content_type == CHUNK_TYPE and not upload.offset:
        transfer.append(upload, 0, _blocks(request, checksum))
    address = reverse("api:upload", args=[study_id, upload.id])
    return _answer(_progress(upload) | {"Location": address}, HTTPStatus.CREATED)


@router.api_operation(["HEAD"], ONE, url_name="upload", response={200: None} | REFUSALS)
def find_offset(request: HttpRequest, study_id: UUID, upload_id: UUID) -> HttpResponse:
    return _answer(_progress(_own(request, study_id, upload_id)), HTTPStatus.OK)


@router.patch(ONE, url_name="upload", response={204: None} | REFUSALS)
def send_chunk(
    request: HttpRequest,
    study_id: UUID,
    upload_id: UUID,
    offset: HeaderEx[int | None, P(alias="Upload-Offset", ge=0)] = None,
    version: Version = "",
    length: Length = None,
    checksum: Checksum = "",
) -> HttpResponse:
    """The body is the next bytes, as `application/offset+octet-stream`.

    The answer to the last has the headers `Recording-Id` and `Recording-SHA256`.
    """
    upload = _own(request, study_id, upload_id)
    _check_version(version)
    if request.content_type != CHUNK_TYPE:
        raise InputError("not_a_chunk", f"A chunk's Content-Type is {CHUNK_TYPE}.")
    if offset is None:
        raise InputError("bad_header", "A chunk needs its Upload-Offset.")
    if length is not None:
        transfer.declare_length(upload, length)
    transfer.append(upload, offset, _blocks(request, checksum))
    return _answer(_progress(upload))


@router.delete(ONE, url_name="upload", response={204: None} | REFUSALS)
def abandon_upload(request: HttpRequest, study_id: UUID, upload_id: UUID) -> HttpResponse:
    """A recording that it has become stays."""
    transfer.abandon(_own(request, study_id, upload_id))
    return _answer({})


def _own(request: HttpRequest, study_id: UUID, upload_id: UUID) -> Upload:
    member = admitted(request, study_id, Role.COORDINATOR)
    return get_object_or_404(member.study.uploads, id=upload_id, sender=member.user)


def _progress(upload: Upload) -> dict[str, Any]:
    """An offset at the end is only ever reported once the recording exists."""
    offset = upload.offset
    if upload.length is None:
        return {"Upload-Offset": offset, "Upload-Defer-Length": 1}
    headers: dict[str, Any] = {"Upload-Offset": offset, "Upload-Length": upload.length}
    if offset == upload.length:
        recording = transfer.finish(upload)
        headers |= {"Recording-Id": recording.id, "Recording-SHA256": recording.sha256}
        headers["Recording-Page"] = recording.get_absolute_url()
    return headers


def _answer(headers: dict[str, Any], status: int = HTTPStatus.NO_CONTENT) -> HttpResponse:
    return HttpResponse(status=status, headers=headers | {"Tus-Resumable": VERSION})


def _check_version(version: str) -> None:
    if version != VERSION:
        raise InputError("tus_version", f"Send the header Tus-Resumable: {VERSION}.")


def _decoded(metadata: str) -> dict[str, str]:
    pairs = (pair.strip().partition(" ") for pair in metadata.split(","))
    try:
        return {key: b64decode(value, validate=True).decode() for key, _, value in pairs}
    except ValueError as error:
        raise InputError("bad_header", "Upload-Metadata's values are UTF-8 in Base64.") from error


def _blocks(request: HttpRequest, checksum: str) -> Iterator[bytes]:
    algorithm, _, due = checksum.partition(" ")
    if checksum and algorithm not in ALGORITHMS:
        raise InputError("bad_header", f"A checksum's algorithm is one of {', '.join(ALGORITHMS)}.")
    digest = hashlib.new(algorithm) if checksum else None
    with suppress(UnreadablePostError):  # The connection dropped. What came can be resumed from.
        while block := request.read(BLOCK_BYTES):
            if digest:
                digest.update(block)
            yield block
    if digest and b64encode(digest.digest()).decode() != due:
        raise InputError("bad_checksum", "The chunk did not arrive as it was sent. Send it again.")
