import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import core.ids


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0010_previewed_things"),
    ]

    operations = [
        migrations.CreateModel(
            name="SpaceUsage",
            fields=[
                (
                    "space",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="core.space",
                    ),
                ),
                ("items", models.BigIntegerField()),
                ("bytes", models.BigIntegerField()),
                (
                    "operation_seq",
                    models.BigIntegerField(help_text="The last operation that the total includes."),
                ),
            ],
        ),
        migrations.AddField(
            model_name="key",
            name="made_by",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                help_text="The key that made it through the API.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="core.key",
            ),
        ),
        migrations.CreateModel(
            name="ErasedSpace",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=core.ids.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "sealed_name",
                    models.BinaryField(help_text="Encrypted, since a space's name could be a person's."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "position",
                    models.BigIntegerField(
                        db_index=True, help_text="Its place in the change feed.", null=True
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.agent",
                    ),
                ),
            ],
        ),
    ]
