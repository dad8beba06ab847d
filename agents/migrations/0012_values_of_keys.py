import datetime

import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0011_hand_overs"),
        ("core", "0011_usage_and_erased_spaces"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="memory",
            name="memory_key",
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                models.F("space"),
                models.F("normal_key"),
                django.db.models.functions.comparison.Greatest(
                    "valid_from",
                    django.db.models.functions.comparison.Coalesce(
                        "ends_at",
                        models.Value(
                            datetime.datetime(9999, 12, 31, 23, 59, 59, 999999, tzinfo=datetime.UTC)
                        ),
                    ),
                ),
                condition=models.Q(("normal_key__isnull", False)),
                name="memory_key",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(
                    ("normal_key__isnull", False), models.Q(("kind", "working"), _negated=True)
                ),
                fields=["space", "normal_key", "agent", "seq"],
                name="memory_key_writer",
            ),
        ),
    ]
