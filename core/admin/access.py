"""Agents, keys and operators."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.html import format_html
from unfold import forms as unfold_forms

from core import kinds
from core.access import delegation, keys
from core.admin import display, key_form, pages
from core.admin.base import BaseAdmin, column
from core.admin.lists import choice_filter
from core.admin.pages import page
from core.errors import Conflict
from core.models import Agent, Key, Operation, Space
from core.operations.locking import lock_space


@admin.register(Agent)
class AgentAdmin(BaseAdmin):
    list_display = (
        "name",
        column("trust", display.meter),
        "keys",
        "writes",
        column("last_used_at", display.ago, "last used"),
        column("created_at", display.ago, "created"),
    )
    search_fields = ("name",)
    ordering = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Agent]:
        return (
            super()
            .get_queryset(request)
            .annotate(
                key_count=Count("keys", filter=Q(keys__revoked_at=None)),
                last_used_at=Max("keys__use__last_used_at"),
            )
        )

    @admin.display(description="keys")
    def keys(self, agent: Any) -> str:
        return format_html(
            '<a class="link" href="{}">{} not revoked</a> · <a class="link" href="{}">new key</a>',
            display.address(Key, agent__id__exact=agent.id),
            agent.key_count,
            display.address(Key, "add", agent=agent.id),
        )

    def writes(self, agent: Agent) -> str:
        return format_html(
            '<a class="link" href="{}">See them, or take them back</a> · '
            '<a class="link" href="{}">memories</a>',
            display.address(Operation, agent=agent.name),
            display.address(kinds.registry["memory"].model, agent=agent.name),
        )

    def get_readonly_fields(self, request: HttpRequest, obj: Agent | None = None) -> tuple[str, ...]:
        return ("name", "made_by", "writes") if obj else ()  # hand-overs and votes know it by its name

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # its writes refer to it; revoke its keys instead


def _in_state(rows: QuerySet[Key], state: str) -> QuerySet[Key]:
    if state == "revoked":
        return rows.exclude(revoked_at=None)
    expired = Q(expires_at__lte=timezone.now())
    return rows.filter(expired if state == "expired" else ~expired, revoked_at=None)


def _working_keys_made_by(makers: QuerySet[Key]) -> QuerySet[Key]:
    return _in_state(Key.objects.filter(made_by__in=makers), "active")


def _reach(request: HttpRequest, key: Key) -> list[str]:
    return key_form.reach(key, names_spaces=pages.may(request, "view", Space))


@admin.register(Key)
class KeyAdmin(BaseAdmin):
    list_display = (
        "key",
        "agent",
        "state",
        column("role", display.badge),
        column("spaces", display.value),
        "maker",
        column("created_at", display.ago, "created"),
        "last_used",
        column("expires_at", display.ago, "expires"),
    )
    list_select_related = ("agent", "use", "made_by")
    list_filter = ("role", choice_filter("state", ["active", "expired", "revoked"], _in_state))
    search_fields = ("agent__name", "prefix__startswith")
    search_help_text = "Agent, or how the key starts"
    ordering = ("-id",)
    actions = ("revoke_selected", "revoke_with_descendants")
    change_form_outer_before_template = "console/parts/key_state.html"
    change_form_after_template = "console/parts/key_reach.html"
    form = key_form.KeyForm

    @admin.display(description="key")
    def key(self, key: Key) -> str:
        return format_html('<span class="mono">{}</span>', key)

    def state(self, key: Key) -> str:
        expired = key.expires_at and key.expires_at <= timezone.now()
        return display.badge("revoked" if key.revoked_at else "expired" if expired else "active")

    def last_used(self, key: Key) -> str:
        return display.ago(key.use.last_used_at) if hasattr(key, "use") else "never"

    @admin.display(description="made by")
    def maker(self, key: Key) -> str:
        if key.made_by is None:
            return "an operator"
        url = display.address(Key, "change", key.made_by_id)
        return format_html('<a class="link mono" href="{}">{}</a>', url, key.made_by)

    def get_readonly_fields(self, request: HttpRequest, obj: Key | None = None) -> tuple[str, ...]:
        return ("agent", "maker", "last_used") if obj else ()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # a revoked key stays, so that whoever still sends it is told so

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        """While the operator types, console.js asks for the page again, with the values in the address."""
        typed = context["adminform"].form.data or request.GET
        context["reach"] = _reach(request, key_form.as_typed(context["original"], typed))
        if key := context["original"]:
            context["made_count"] = _working_keys_made_by(Key.objects.filter(id=key.id)).count()
            context["made_url"] = display.address(Key, made_by=key.id)
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Key, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=form.changed_data)  # never `revoked_at`, which may have been set meanwhile
        else:
            vars(request)["secret"] = keys.give_secret(obj)
            obj.save()

    def response_add(self, request: HttpRequest, obj: Key, *args: Any) -> HttpResponse:
        """The secret is in this one answer: a redirect would need it stored in a cookie or a session."""
        space = next((glob.replace("*", "") or "default" for glob in obj.spaces), "default")
        context = {"secret": vars(request)["secret"], "example": space, "reach": _reach(request, obj)}
        return pages.render(request, "new_key", "New key", under=Key, key=obj, **context)

    @page("<row>/revoke/", "change", methods=["POST"])
    def revoke(self, request: HttpRequest, row: Key) -> HttpResponse:
        chosen = Key.objects.filter(id=row.id)
        if request.POST.get("cascade"):
            self.revoke_with_descendants(request, chosen)
        else:
            self.revoke_selected(request, chosen)
        return HttpResponseRedirect(display.address(Key))

    @admin.action(description="Revoke selected keys", permissions=["change"])
    def revoke_selected(self, request: HttpRequest, queryset: QuerySet[Key]) -> None:
        left = _working_keys_made_by(queryset).exclude(id__in=queryset.values("id")).count()
        messages.success(request, f"Keys revoked: {keys.revoke(queryset)}.")
        if left:
            warning = f"Keys that they made and that still work: {left:,}. After a leak, revoke those too."
            messages.warning(request, warning)

    @admin.action(description="Revoke selected keys, and all that they made", permissions=["change"])
    def revoke_with_descendants(self, request: HttpRequest, queryset: QuerySet[Key]) -> None:
        messages.success(request, f"Keys revoked: {delegation.revoke_with_descendants(queryset)}.")


_USERS = " users"  # a lock's name, which no space can have

admin.site.unregister([User, Group])


@contextmanager
def _keeping_a_superuser() -> Iterator[None]:
    """Refuse a change after which no superuser could log in."""
    active = User.objects.filter(is_superuser=True, is_staff=True, is_active=True)
    needed = (active, active.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX))
    with transaction.atomic():
        lock_space(_USERS)  # or two superusers could each remove the other
        before = [rows.exists() for rows in needed]
        yield
        if before != [had and rows.exists() for had, rows in zip(before, needed, strict=True)]:
            raise Conflict("That would leave no superuser who can log in. Make another user one first.")


class _PasswordForm(unfold_forms.AdminPasswordChangeForm):
    def save(self, commit: bool = True) -> User:
        user = super().save(commit=False)
        with _keeping_a_superuser():
            user.save(update_fields=["password"])
        return user


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, BaseAdmin):  # type: ignore[misc]
    form = unfold_forms.UserChangeForm
    add_form = unfold_forms.UserCreationForm
    change_password_form = _PasswordForm

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        with _keeping_a_superuser():
            super().save_model(request, obj, form, change)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        with _keeping_a_superuser():
            super().delete_model(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        with _keeping_a_superuser():
            super().delete_queryset(request, queryset)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        if self.has_change_permission(request) and self.get_object(request, id) is None:
            return self.missing(request, id)
        return self._refusing(super().user_change_password, request, id, form_url)


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, BaseAdmin):
    pass
