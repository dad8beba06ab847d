"""Puts every model in the admin."""

from django.apps import apps
from django.conf import settings
from django.contrib import admin

from core import hooks
from core.admin.base import PlainAdmin, ThingAdmin
from core.models import Thing


def complete_site() -> None:
    """Load each app's admin pages, and give a plain one to every model that has none."""
    for load in hooks.admin_loaders:
        load()
    for model in apps.get_models():
        ours = model.__module__.partition(".")[0] in settings.PROJECT_PACKAGES
        if ours and not admin.site.is_registered(model):
            admin.site.register(model, ThingAdmin if issubclass(model, Thing) else PlainAdmin)
