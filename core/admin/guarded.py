"""Makes Django's own forms, confirmations and bulk actions safe beside other writers."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from unfold.admin import ModelAdmin

from core.admin import display, missing_rows, pages, preconditions
from core.admin.edits import AgainstWhatWasSeen
from core.admin.forms import add_errors
from core.errors import Invalid
from core.models import Thing
from core.operations.locking import lock_space


class _Refused(forms.BaseForm):
    """A form that is drawn again because its write was refused."""

    refusal: Exception

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and not self.errors:
            add_errors(self, self.refusal)


class GuardedAdmin(ModelAdmin):
    """Keeps no log of its own: that would hold text past its erasure."""

    def log_addition(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        transaction.on_commit(lambda: pages.note_write(request))

    log_change = log_addition

    def log_deletions(self, *args: Any, **kwargs: Any) -> Any:
        pass

    # Forms

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        preconditions.waive(request)
        try:
            return super().changeform_view(request, *args, **kwargs)
        except pages.REFUSALS as error:
            vars(request)["refusal"] = error
        return self._refusing(super().changeform_view, request, *args, **kwargs)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form, refusal = kwargs.pop("form", self.form), vars(request).get("refusal")
        bases = (*[_Refused] * bool(refusal), *[AgainstWhatWasSeen] * bool(obj), form)
        form = type(form.__name__, bases, {"refusal": refusal})
        return super().get_form(request, obj, change, form=form, **kwargs)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        """For a write, as it is under its lock: nobody can come between the comparison and the save."""
        row = super().get_object(request, object_id, from_field)
        writes = request.method == "POST" and connection.in_atomic_block and "refusal" not in vars(request)
        if row is None or not writes:
            return row
        if isinstance(row, Thing):
            lock_space(row.space.name)
        else:
            self.model._default_manager.select_for_update(no_key=True).filter(pk=row.pk).first()
        return super().get_object(request, object_id, from_field)

    # Confirmations

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._refusing(super().delete_view, request, *args, **kwargs)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        preconditions.note_rows(request, objs)
        return super().get_deleted_objects(objs, request)

    # Bulk actions

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return self._refusing(super().changelist_view, request, extra_context)

    def response_action(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
        """Say what became of the ticked rows that have left the list. The action takes the others."""
        try:
            ticked = set(map(self.opts.pk.to_python, request.POST.getlist(ACTION_CHECKBOX_NAME)))
        except ValidationError:
            raise Invalid("The form arrived damaged, so nothing was done. Try again.") from None
        left = sorted(ticked - set(queryset.filter(pk__in=ticked).values_list("pk", flat=True)))
        stored = self.model._default_manager.in_bulk(left[: missing_rows.MOST_TOLD])
        for pk in left[: missing_rows.MOST_TOLD]:
            if pk in stored:
                messages.warning(request, missing_rows.of_unlisted(stored[pk]))
            else:
                messages.warning(request, missing_rows.of_missing(request, self.model, pk))
        if len(left) > missing_rows.MOST_TOLD:
            messages.warning(request, f"{len(left):,} of those that you ticked have left the list.")
        if len(left) == len(ticked) and request.POST.get("select_across") != "1":
            return HttpResponseRedirect(request.get_full_path())
        if request.POST.get("select_across") == "1" and (precondition := preconditions.of(request)):
            precondition.for_all_in(queryset)
        try:
            return super().response_action(request, queryset)
        except pages.REFUSALS:
            if pages.has_written(request):
                pages.announce(request, "It was done in some of the spaces, before it was refused in one.")
            raise

    # What is not there, and what is refused

    def _get_obj_does_not_exist_redirect(
        self, request: HttpRequest, opts: Any, object_id: str
    ) -> HttpResponse:
        return self.missing(request, object_id)

    def missing(self, request: HttpRequest, pk: Any) -> HttpResponse:
        messages.error(request, missing_rows.of_missing(request, self.model, pk))
        viewable = self.has_view_or_change_permission(request)
        return HttpResponseRedirect(display.address(self.model) if viewable else reverse("admin:index"))

    def _refusing(self, view: Callable[..., Any], request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return view(request, *args, **kwargs)
        except pages.REFUSALS as error:
            again = request.get_full_path() if request.method == "POST" else reverse("admin:index")
            return pages.refuse(request, error, again)
