import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import reviewapp.rows


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("analysis", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Note",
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
                (
                    "salt",
                    models.CharField(
                        default=reviewapp.rows.new_salt, editable=False, max_length=32
                    ),
                ),
                ("text", models.TextField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Case",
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
                (
                    "draw",
                    models.FloatField(help_text="The case's one random number, for spot checks."),
                ),
                (
                    "peak_rate",
                    models.FloatField(
                        help_text="The highest spot-check rate it has been exposed to."
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting for an expert"),
                            ("accepted", "Accepted, provisional"),
                            ("reviewed", "Reviewed"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "reason",
                    models.CharField(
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
                (
                    "reads_wanted",
                    models.PositiveSmallIntegerField(default=0, help_text="0 until it is read."),
                ),
                (
                    "signed",
                    models.BooleanField(
                        default=False, help_text="Whether the present decision is."
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("predicted", models.CharField(blank=True, max_length=40)),
                ("confidence", models.FloatField(null=True)),
                (
                    "risk",
                    models.FloatField(
                        help_text="The probability of anything but `control`.", null=True
                    ),
                ),
                ("model_version", models.CharField(max_length=60)),
                ("fitted", models.BooleanField(default=False)),
                ("answer", models.CharField(blank=True, max_length=40)),
                (
                    "mode",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("blind", "Blind"),
                            ("measurements", "Measurements"),
                            ("assisted", "Assisted"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "assigned_to",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.member",
                    ),
                ),
                (
                    "corrected",
                    models.ForeignKey(
                        help_text="From an expert's latest correction. It is shown, but never routed or counted.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="analysis.prediction",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cases",
                        to="studies.participant",
                    ),
                ),
                (
                    "prediction",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="analysis.prediction",
                    ),
                ),
                (
                    "recording",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="case",
                        to="analysis.recording",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cases",
                        to="studies.study",
                    ),
                ),
            ],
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
        migrations.CreateModel(
            name="Routing",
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
                ("threshold", models.FloatField()),
                ("spot_check_rate", models.FloatField()),
                (
                    "reason",
                    models.CharField(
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
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="routings",
                        to="review.case",
                    ),
                ),
                (
                    "prediction",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="analysis.prediction",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Verdict",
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
                ("label", models.CharField(max_length=40)),
                ("severity", models.FloatField(null=True)),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("blind", "Blind"),
                            ("measurements", "Measurements"),
                            ("assisted", "Assisted"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "shown",
                    models.JSONField(
                        default=list, help_text="The parts of the case that had been seen."
                    ),
                ),
                ("asks_second_opinion", models.BooleanField(default=False)),
                ("spent_s", models.FloatField(null=True)),
                ("played_s", models.FloatField(null=True)),
                (
                    "amends",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="amendment",
                        to="review.verdict",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to="review.case",
                    ),
                ),
                (
                    "expert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "note",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="review.note",
                    ),
                ),
                (
                    "routing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="review.routing",
                    ),
                ),
                (
                    "shown_prediction",
                    models.ForeignKey(
                        help_text="After any correction.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="analysis.prediction",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="case",
            name="verdict",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="review.verdict",
            ),
        ),
        migrations.CreateModel(
            name="Sighting",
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
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("blind", "Blind"),
                            ("measurements", "Measurements"),
                            ("assisted", "Assisted"),
                            ("verdicts", "Verdicts"),
                            ("figures", "Figures"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sightings",
                        to="review.case",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("case", "user", "mode"), name="seen_once")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(fields=["study", "state", "id", "assigned_to"], name="case_queue"),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                fields=["study", "kind", "model_version", "state", "signed"], name="case_by_kind"
            ),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(fields=["study", "confidence"], name="case_by_confidence"),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(fields=["study", "reason"], name="case_by_reason"),
        ),
    ]
