"""Import and export."""

import hashlib
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.http import StreamingHttpResponse
from django.http.multipartparser import MultiPartParserError
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import limits
from core.api.jobs import JobSerializer, accepted
from core.errors import Invalid
from core.validation import validate
from core.web.views import SpaceView, takes
from graph.entities.filters import EntityFilters
from graph.transfer import exporter, importer
from graph.transfer.serializers import ImportResultSerializer

_FORM = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}}
_FILES: Any = {
    (200, media_type): OpenApiTypes.OBJECT if media_type == "application/json" else OpenApiTypes.BINARY
    for media_type in exporter.MEDIA_TYPES
}
_FILTERS = [
    OpenApiParameter(name, str, description=found.extra.get("help_text", "As in the list of entities."))
    for name, found in EntityFilters.base_filters.items()
]


class Import(SpaceView):
    body_limit = limits.IMPORT_BYTES
    idempotent_by_body = False

    @takes(importer.ImportOptions)
    @extend_schema(
        request={"application/octet-stream": OpenApiTypes.BINARY, "multipart/form-data": _FORM},
        parameters=[
            OpenApiParameter("Prefer", str, "header", description="`respond-async` makes the import a job.")
        ],
        responses={200: ImportResultSerializer, 202: JobSerializer},
    )
    def post(self, request: Request, **path: str) -> Response:
        """Import a history, a graph file or an archive, as one operation that can be undone."""
        with self._upload() as (file, options):
            keyed = "Idempotency-Key" in request.headers
            content = _digest(file, options) if keyed else b""
            queued = "respond-async" in request.headers.get("Prefer", "").lower()
            if queued and (self.space.exists or not options["dry_run"]):  # a job would create the space
                return self.once(lambda: self._queue(file, options), content)
            dry_run = options.pop("dry_run")
            with importer.prepare(self.space, file, **options) as prepared:
                if dry_run:
                    return Response(prepared.preview(self.actor).as_answer())
                return self.once(
                    lambda: Response(prepared.apply(self.actor).as_answer(stored=keyed)), content
                )

    def _queue(self, file: IO[bytes], options: dict[str, Any]) -> Response:
        response = accepted(
            self.actor, self.space, importer.start_import(self.actor, self.space, file, **options)
        )
        response["Preference-Applied"] = "respond-async"
        return response

    @contextmanager
    def _upload(self) -> Iterator[tuple[IO[bytes], dict[str, Any]]]:
        """The file, and the options, which a form may carry as fields."""
        request = self.request._request
        if request.content_type != "multipart/form-data":
            with tempfile.SpooledTemporaryFile(limits.MIB) as body:
                shutil.copyfileobj(request, body)
                if body.tell() < int(request.META.get("CONTENT_LENGTH") or 0):
                    raise Invalid("The upload was cut short.", code="parse_error")
                yield body, dict(self.params)
            return
        try:
            fields, files = request.POST.dict(), request.FILES.getlist("file")
        except MultiPartParserError as error:
            raise Invalid(f"The form cannot be read: {error}", code="parse_error") from None
        typed = [io.BytesIO(str(fields.pop("file")).encode())] if "file" in fields else []
        uploads: list[Any] = [*(upload.file for upload in files), *typed]
        if len(uploads) != 1:
            raise Invalid("Send one file, in the form field `file`.", code="required", attr="file")
        options = dict(validate(importer.ImportOptions, request.GET.dict() | fields, self.space))
        yield uploads[0], options | {"name": files[0].name if files else ""}


def _digest(file: IO[bytes], options: dict[str, Any]) -> bytes:
    digest = hashlib.sha256(repr(sorted(options.items())).encode())
    file.seek(0)
    while data := file.read(limits.MIB):
        digest.update(data)
    return digest.digest()


class Export(SpaceView):
    def other_params(self) -> set[str]:
        return set(exporter.FILTERS)

    @takes(exporter.ExportOptions)
    @extend_schema(parameters=_FILTERS, responses=_FILES)
    def get(self, request: Request, **path: str) -> StreamingHttpResponse:
        """The whole space as it is at one moment, or only its graph in a `format` for graphs."""
        export = exporter.export_space(self.actor, self.space, filters=request.query_params, **self.params)
        disposition = content_disposition_header(True, export.filename)
        return StreamingHttpResponse(
            export.content, export.media_type, headers={"Content-Disposition": disposition}
        )
