"""Range requests on a file in any storage. whitenoise's own responder takes only local paths."""

from http import HTTPStatus

from django.core.files.storage import default_storage
from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from whitenoise.responders import SlicedFile, StaticFile

BLOCK_BYTES = 1 << 18


def ranged_response(request: HttpRequest, stored: FieldFile, content_type: str) -> HttpResponseBase:
    try:
        size = stored.size
    except FileNotFoundError as error:
        raise Http404 from error
    headers = {"Accept-Ranges": "bytes", "Content-Type": content_type}
    try:
        start, end = StaticFile.parse_byte_range(request.headers.get("Range", ""))
    except ValueError:  # A server may ignore a range that it does not understand.
        start, end, status = 0, size - 1, HTTPStatus.OK
    else:
        start = max(start + size, 0) if start < 0 else start
        end, status = size - 1 if end is None else min(end, size - 1), HTTPStatus.PARTIAL_CONTENT
        if start > end:
            status = HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
            return HttpResponse(status=status, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{end}/{size}"
    body = SlicedFile(default_storage.open(str(stored.name)), start, end)
    response = FileResponse(body, status=status)
    response.block_size = BLOCK_BYTES
    for name, value in (headers | {"Content-Length": str(end - start + 1)}).items():
        response[name] = value
    return response
