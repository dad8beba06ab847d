"""Keys the digests that outlast the words they were made from with the server's secret key."""

from itertools import islice
from typing import Any

from django.db import migrations, models

from core.access import sealing

DIGESTS = [
    ("core.Reply", "key_digest"),
    ("core.Reply", "request_digest"),
    ("documents.VersionCounter", "path_digest"),
    ("extraction.Find", "fingerprint"),
]


def key_digests(apps: Any, editor: Any) -> None:
    for label, column in DIGESTS:
        model = apps.get_model(label)
        table, key = model._meta.db_table, model._meta.pk
        filled = model.objects.filter(**{f"{column}__gt": ""}).values_list("pk", column).iterator()
        while batch := dict(islice(filled, 5000)):
            editor.execute(
                f"UPDATE {table} t SET {column} = new.digest "
                f"FROM unnest(%s::{key.rel_db_type(editor.connection)}[], %s::text[]) AS new (id, digest) "
                f"WHERE t.{key.column} = new.id",
                [list(batch), list(map(sealing.keyed, batch.values()))],
            )


class Migration(migrations.Migration):
    dependencies = [
        ("memoryproject", "0001_initial"),
        ("core", "0003_reviews"),
        ("documents", "0001_initial"),
        ("extraction", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LastStart",
            fields=[
                ("id", models.SmallIntegerField(default=1, primary_key=True, serialize=False)),
                ("space_defaults", models.JSONField()),
            ],
            options={"default_permissions": ()},
        ),
        migrations.RunPython(key_digests),
    ]
