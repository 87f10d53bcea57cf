from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="task",
            field=models.CharField(
                choices=[
                    ("analysis", "Analysis"),
                    ("playback", "Playback"),
                    ("demo", "Demo"),
                    ("comparison", "Comparison"),
                ],
                max_length=20,
            ),
        ),
    ]
