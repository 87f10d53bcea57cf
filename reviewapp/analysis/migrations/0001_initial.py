import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import reviewapp.rows


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Worker",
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
                ("lane", models.CharField(max_length=20)),
                ("seen_at", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Measurement",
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
                ("pipeline_version", models.CharField(max_length=40)),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("sha256", models.CharField(max_length=64)),
                (
                    "corrected_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "corrects",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="analysis.measurement",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Prediction",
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
                ("model_version", models.CharField(max_length=60)),
                ("model_sha256", models.CharField(max_length=64)),
                (
                    "fitted",
                    models.BooleanField(
                        default=False, help_text="On this participant, among others."
                    ),
                ),
                ("label", models.CharField(blank=True, max_length=40)),
                ("confidence", models.FloatField(null=True)),
                ("probabilities", reviewapp.rows.Document(default=dict)),
                ("duration_s", models.FloatField()),
                ("quality", reviewapp.rows.Document(default=list)),
                ("evidence", reviewapp.rows.Document(default=dict)),
                ("explanation", reviewapp.rows.Document(default=dict)),
                (
                    "measurement",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="predictions",
                        to="analysis.measurement",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Recording",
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
                ("kind", models.CharField(max_length=20)),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("file_name", models.CharField(max_length=255)),
                ("sha256", models.CharField(max_length=64)),
                ("fingerprint", models.CharField(max_length=64)),
                ("size_bytes", models.PositiveBigIntegerField()),
                ("visit", models.CharField(blank=True, max_length=64)),
                ("recorded_on", models.DateField(null=True)),
                ("condition", models.CharField(blank=True, max_length=100)),
                (
                    "is_live",
                    models.BooleanField(
                        default=False, help_text="Made in the browser, with results."
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recordings",
                        to="studies.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recordings",
                        to="studies.study",
                    ),
                ),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Playback",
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
                ("file", models.FileField(max_length=200, upload_to="")),
                ("sha256", models.CharField(max_length=64)),
                ("content_type", models.CharField(max_length=100)),
                (
                    "recording",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="playback",
                        to="analysis.recording",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="measurement",
            name="recording",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="measurements",
                to="analysis.recording",
            ),
        ),
        migrations.CreateModel(
            name="Job",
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
                    "task",
                    models.CharField(
                        choices=[
                            ("analysis", "Analysis"),
                            ("correction", "Correction"),
                            ("playback", "Playback"),
                            ("demo", "Demo"),
                            ("comparison", "Comparison"),
                            ("training", "Training"),
                            ("trial", "Trial"),
                            ("rescoring", "Rescoring"),
                            ("erasure", "Erasure"),
                            ("verification", "Verification"),
                            ("reproduction", "Reproduction"),
                        ],
                        max_length=20,
                    ),
                ),
                ("arguments", models.JSONField(default=dict)),
                ("result", reviewapp.rows.Document(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "priority",
                    models.SmallIntegerField(choices=[(0, "Single"), (1, "Bulk")], default=0),
                ),
                ("queued_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("progress", models.FloatField(default=0)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("lease", models.UUIDField(null=True)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("error_code", models.CharField(blank=True, max_length=40)),
                ("error_message", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="jobs",
                        to="studies.study",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="jobs",
                        to="analysis.recording",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="recording",
            index=models.Index(fields=["study", "created_at"], name="recording_by_time"),
        ),
        migrations.AddIndex(
            model_name="recording",
            index=models.Index(fields=["study", "size_bytes"], name="recording_by_size"),
        ),
        migrations.AddConstraint(
            model_name="recording",
            constraint=models.UniqueConstraint(
                condition=models.Q(("sha256", ""), _negated=True),
                fields=("study", "sha256", "kind"),
                name="one_copy_per_study",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "task", "priority", "queued_at"], name="job_queue"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["study", "state", "task"], name="job_by_study"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["task", "ended_at"], name="job_by_end"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(fields=("recording", "task"), name="one_job_each"),
        ),
    ]
