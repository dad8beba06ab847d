"""Erasing a whole space."""

from django.apps import apps
from django.db import connection, models

from core import hooks, policy
from core.access.actors import Actor
from core.erasure import ledger
from core.erasure.traces import blank_replies, drop_pages
from core.models import Job, Reply, Space, SpaceSetting, Thing, Upload
from core.operations import feed, operation


def erase_space(actor: Actor, space: Space) -> None:
    """Erase a space with all that it holds."""
    with operation(actor, space, "erase_space", long=True):
        guarded = [name for name, setting in policy.declared.items() if setting.guarded and actor.agent]
        kept = list(SpaceSetting.objects.filter(space=space, name__in=guarded, value=True))
        kept += SpaceSetting.objects.filter(space=space, name__in=policy.out_of_reach(actor))
        ledger.record_space(space)
        feed.record_erasure(actor, space)
        blank_replies(Reply.objects.filter(space=space))
        drop_pages(space)
        # A job before its upload, which is the order in which one that ends locks them.
        list(Job.objects.filter(space=space, status__in=Job.OPEN).select_for_update().values("id"))
        Upload.objects.filter(job__space=space).delete()
        for eraser in hooks.space_erasers:
            eraser(space)
        # By table, since the ORM would load every row. Django's foreign keys are checked only at commit.
        with connection.cursor() as cursor:
            for model in apps.get_models():
                if model is not Reply and _has_space(model):
                    _delete_bookkeeping(model, space)
                    cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE space_id = %s", [space.id])
            cursor.execute(f"DELETE FROM {Space._meta.db_table} WHERE id = %s", [space.id])
        if kept:
            emptied = Space.objects.create(name=space.name, settings={row.name: row.value for row in kept})
            for row in kept:
                row.space = emptied
            SpaceSetting.objects.bulk_create(kept)


def _has_space(model: type[models.Model]) -> bool:
    return not model._meta.proxy and any(field.attname == "space_id" for field in model._meta.concrete_fields)


def _delete_bookkeeping(model: type[models.Model], space: Space) -> None:
    """Delete rows that have a foreign key to a thing, and no `space` column."""
    for relation in model._meta.get_fields(include_hidden=True) if issubclass(model, Thing) else ():
        if isinstance(relation, models.ManyToOneRel) and not _has_space(relation.field.model):
            relation.field.model._base_manager.filter(**{f"{relation.field.name}__space": space}).delete()
