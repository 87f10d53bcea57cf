from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0004_reading"),
    ]

    operations = [
        migrations.AlterField(
            model_name="sighting",
            name="mode",
            field=models.CharField(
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
    ]
