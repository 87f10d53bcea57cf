from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0005_figures_seen"),
    ]

    operations = [
        migrations.AddField(
            model_name="case",
            name="signed",
            field=models.BooleanField(default=False, help_text="Whether the present decision is."),
        ),
    ]
