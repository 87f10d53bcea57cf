from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0002_height"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="reads_per_case",
            field=models.PositiveSmallIntegerField(default=1),
        ),
    ]
