"""Importing a file into a space, and exporting one."""

from typing import Any

from django import forms
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseRedirect,
    QueryDict,
    StreamingHttpResponse,
)
from django.utils.http import content_disposition_header

from core.access import limits
from core.access.spaces import find_space
from core.admin import display, pages
from core.admin.forms import add_errors
from core.errors import Invalid, NotFound
from core.models import Job, Space
from core.validation import validate
from graph.transfer import exporter, importer
from graph.transfer.outcome import shown_counts

_LARGEST_IN_REQUEST = 2 * limits.MIB  # a larger file becomes a job, whose page shows its progress
_MOST_OFFERED = 50
_STRATEGIES = {
    "add": "Add what is new, and overwrite nothing",
    "skip": "Leave it, and ignore what the file says of it",
    "merge": "Merge the file's into it",
    "replace": "Replace it with the file's",
    "fail": "Refuse the whole file",
}
_PURPOSES = {
    "archive": "the whole space, private memories included",
    "json": "the graph",
    "jsonl": "the graph, one record on a line",
    "csv": "the graph, for a spreadsheet",
    "graphml": "the graph, for yEd or Cytoscape",
    "gexf": "the graph, for Gephi",
    "dot": "a drawing, for Graphviz",
    "mermaid": "a drawing, for Markdown pages",
    "markdown": "the whole space, to read",
}


class _SpaceForm(forms.Form):
    """The operator names the space. It is never guessed, as it is for pages that only read."""

    space = forms.CharField(widget=forms.TextInput({"list": "spaces", "autocomplete": "off"}))

    def clean_space(self) -> Space:
        try:
            return find_space(self.cleaned_data["space"])
        except Invalid as error:
            raise forms.ValidationError(error.detail) from None


class ImportForm(_SpaceForm):
    file = forms.FileField(
        help_text="A chat history, notes, a graph file, or an archive from Export. It may be a zip."
    )
    strategy = forms.ChoiceField(choices=list(_STRATEGIES.items()), label="Where a thing is already there")
    format = forms.ChoiceField(
        choices=[("", "Detect it"), *((one, one) for one in importer.FORMATS)], required=False
    )
    encoding = forms.CharField(
        required=False, widget=forms.TextInput({"placeholder": "Detect it, or such as windows-1250"})
    )
    user = forms.CharField(required=False, label="Of a mem0 export, only this user")


class ExportForm(_SpaceForm):
    format = forms.ChoiceField(
        choices=[(one, f"{one}: {_PURPOSES.get(one, '')}") for one in exporter.FORMATS], required=False
    )
    type = forms.CharField(required=False, label="Only entities of this type")
    tags = forms.CharField(
        required=False, label="Only entities with any of these tags", help_text="With commas between."
    )
    compress = forms.ChoiceField(choices=[("", "No"), ("br", "With brotli")], required=False)


def _form(request: HttpRequest, sort: type[_SpaceForm]) -> _SpaceForm:
    if request.method != "POST":
        return sort(initial={"space": request.GET.get("space")})
    form = sort(request.POST, request.FILES)
    if form.is_valid():
        pages.choose_space(request, form.cleaned_data["space"])
    return form


def _recent(request: HttpRequest) -> list[Space]:
    return (
        list(Space.objects.order_by("-changed_at")[:_MOST_OFFERED])
        if pages.may(request, "view", Space)
        else []
    )


def import_page(request: HttpRequest) -> HttpResponse:
    pages.require(request, pages.IMPORT)
    form = _form(request, ImportForm)
    context: dict[str, Any] = {}
    if form.is_valid():
        actor, previewing = pages.operator(request), "preview" in request.POST
        given = {name: value for name, value in form.cleaned_data.items() if value}
        upload, space = given.pop("file"), given.pop("space")
        is_new = not space.exists
        try:
            options = validate(importer.ImportOptions, given | {"dry_run": previewing}, space)
            options["name"] = upload.name
            if upload.size > _LARGEST_IN_REQUEST and not previewing and pages.may(request, "view", Job):
                job = importer.start_import(actor, space, upload.file, **options)
                return HttpResponseRedirect(display.page_of(Job, job.id))
            outcome = importer.import_file(actor, space, upload.file, **options)
        except pages.REFUSALS as error:
            add_errors(form, error)
        else:
            if not previewing:
                pages.announce(
                    request, "The file is imported." if actor.operations else "It held nothing new."
                )
            context = {
                "counts": shown_counts(outcome),
                "warnings": outcome["warnings"],
                "previewing": previewing,
                "target": space.name,
                "is_new": is_new,
            }
    return pages.render(request, "import", "Import", spaces=_recent(request), form=form, **context)


def export_page(request: HttpRequest) -> HttpResponseBase:
    pages.require(request, pages.EXPORT)
    form = _form(request, ExportForm)
    if form.is_valid():
        try:
            return _download(request, form.cleaned_data["space"], form.cleaned_data)
        except pages.REFUSALS as error:
            add_errors(form, error)
    return pages.render(request, "export", "Export", spaces=_recent(request), form=form)


def _download(request: HttpRequest, space: Space, asked: dict[str, Any]) -> StreamingHttpResponse:
    if not space.exists:
        raise NotFound(f"There is no space named {space.name!r}.", attr="space")
    filters = QueryDict(mutable=True)
    filters.update({name: asked[name] for name in ("type", "tags") if asked[name]})
    export = exporter.export_space(
        pages.operator(request), space, asked["format"], asked["compress"] or None, filters=filters
    )
    disposition = content_disposition_header(True, export.filename)
    return StreamingHttpResponse(
        export.content, export.media_type, headers={"Content-Disposition": disposition}
    )
