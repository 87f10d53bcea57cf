import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

from reviewapp.audit.triggers import append_only


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0002_corrections"),
        ("review", "0003_corrections_and_severity"),
        ("studies", "0003_reading"),
    ]

    operations = [
        migrations.AddField(
            model_name="case",
            name="reads_wanted",
            field=models.PositiveSmallIntegerField(default=0, help_text="0 until it is read."),
        ),
        migrations.AddField(
            model_name="verdict",
            name="amends",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="amendment",
                to="review.verdict",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="asks_second_opinion",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="verdict",
            name="played_s",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="verdict",
            name="shown",
            field=models.JSONField(
                default=list, help_text="The parts of the case that had been seen."
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="shown_prediction",
            field=models.ForeignKey(
                help_text="After any correction.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="analysis.prediction",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="spent_s",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="case",
            name="reason",
            field=models.CharField(
                choices=[
                    ("no_prediction", "No prediction"),
                    ("undermined", "Quality finding"),
                    ("low_confidence", "Low confidence"),
                    ("spot_check", "Spot check"),
                    ("accepted", "Confident"),
                    ("pulled", "Pulled into review"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="routing",
            name="reason",
            field=models.CharField(
                choices=[
                    ("no_prediction", "No prediction"),
                    ("undermined", "Quality finding"),
                    ("low_confidence", "Low confidence"),
                    ("spot_check", "Spot check"),
                    ("accepted", "Confident"),
                    ("pulled", "Pulled into review"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="sighting",
            name="mode",
            field=models.CharField(
                choices=[
                    ("blind", "Blind"),
                    ("measurements", "Measurements"),
                    ("assisted", "Assisted"),
                    ("verdicts", "Verdicts"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("held", models.BooleanField(help_text="Otherwise it is only reserved.")),
                ("expires_at", models.DateTimeField()),
                (
                    "case",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lease",
                        to="review.case",
                    ),
                ),
                (
                    "expert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.member",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        append_only("review_routing"),
        append_only("review_verdict"),
    ]
